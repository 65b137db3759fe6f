#include "som/describe/mixture.hpp"

#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"
#include "som/describe/lists.hpp"

namespace lexatlas {
namespace {

/// The mean cosine of two members, over that of a member and an outsider. It is 1 for a random
/// group of any size, whatever the texts' length.
double likeness(const Topic& topic, const Topic& collection) {
    const auto members = static_cast<double>(topic.members.size());
    const double outsiders = static_cast<double>(collection.members.size()) - members;
    const double own = squared_norm(topic.sums);
    const double within = (own - topic.squares) / (members - 1);
    const double without = (dot(topic.sums, collection.sums) - own) / outsiders;
    return within / std::max(without, 1e-9);
}

/// The share of the members that have any of the most telling terms.
double coverage(const Topic& topic, const SparseRow& scores, const Matrix& vectors) {
    constexpr std::size_t telling = 10;
    constexpr std::size_t enough_members = 300;
    const std::vector<Index> best = highest(scores.values, telling);
    const std::vector<Index> members = evenly(topic.members, enough_members);
    const auto has_one = [&](Index member) {
        return std::ranges::any_of(best, [&](Index i) {
            return std::ranges::binary_search(vectors.row(member).columns, scores.columns[i]);
        });
    };
    return ratio(std::ranges::count_if(members, has_one), members.size());
}

}  // namespace

bool is_mixed(const Topic& topic, const Topic& collection, const SparseRow& scores,
              const Matrix& vectors) {
    constexpr std::size_t fewest_to_tell = 10;
    if (topic.members.size() < fewest_to_tell) return false;
    // Less is asked of a broad topic, which has several matters by design.
    constexpr double narrow = 0.05;
    const double share = ratio(topic.members.size(), collection.members.size());
    const double asked = std::sqrt(narrow / std::max(share, narrow));
    const double covered = coverage(topic, scores, vectors);
    if (covered < 0.25 * asked) return true;
    // Long texts are little more alike within a topic than across, but nearly all have its terms.
    // With short ones it is the other way round.
    return collection.members.size() >= topic.members.size() + fewest_to_tell &&
           (likeness(topic, collection) - 1) * covered < 0.3 * asked;
}

}  // namespace lexatlas
