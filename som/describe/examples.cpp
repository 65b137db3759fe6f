#include "som/describe/examples.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/statistics.hpp"
#include "som/describe/lists.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t listed_examples = 5;

/// Of texts, the longest are nearest to any profile and the shortest say little.
void keep_usual_lengths(std::vector<Index>& members, const Matrix& vectors) {
    if (members.size() < 10 * listed_examples) return;
    const auto length_of = [&](Index member) { return vectors.row(member).size(); };
    std::vector<std::size_t> lengths(members.size());
    std::ranges::transform(members, lengths.begin(), length_of);
    const std::size_t shortest = quantile(lengths, 0.35);
    const std::size_t longest = quantile(lengths, 0.8);
    std::erase_if(members,
                  [&](Index m) { return length_of(m) < shortest || length_of(m) > longest; });
}

/// Some members, the nearest to a profile first: for texts the root of the terms' scores, so that a
/// document needs many of the telling terms and not just the first, and else the members' mean.
std::vector<Index> by_typicality(const Topic& topic, const SparseRow& scores,
                                 const Witnesses& witnesses) {
    constexpr std::size_t enough_members = 1000;
    const bool of_texts = witnesses.wording != nullptr;
    std::vector<Index> members = evenly(topic.members, enough_members);
    if (of_texts) keep_usual_lengths(members, witnesses.vectors);
    std::vector<float> profile(witnesses.vectors.width());
    for (std::size_t i = 0; i < topic.sums.size(); ++i) {
        profile[topic.sums.columns[i]] =
            of_texts ? std::sqrt(scores.values[i])
                     : topic.sums.values[i] / static_cast<float>(topic.members.size());
    }
    std::vector<std::pair<float, Index>> ranked;
    for (const Index member : members) {
        const SparseRow row = witnesses.vectors.row(member);
        float distance = 0;
        for (std::size_t i = 0; i < row.size(); ++i)
            distance +=
                row.values[i] * ((of_texts ? 0 : row.values[i] / 2) - profile[row.columns[i]]);
        ranked.emplace_back(distance, member);
    }
    std::ranges::sort(ranked);
    std::ranges::transform(ranked, members.begin(), &std::pair<float, Index>::second);
    return members;
}

}  // namespace

std::vector<Index> choose_examples(const Topic& topic, const SparseRow& scores,
                                   const TopicSums& sums, const Witnesses& witnesses) {
    constexpr double too_alike = 0.6;
    const std::vector<Index> ranked = by_typicality(topic, scores, witnesses);
    const std::vector<Index>& part_of =
        sums.ids(topic.parts.empty() ? topic.level : topic.parts.front()->level);
    // Per part: how many of the examples its size entitles it to.
    std::map<Index, double> due;
    for (const Topic* part : topic.parts)
        due[part->id] = listed_examples * ratio(part->size, topic.size);

    std::vector<Index> examples;
    const auto is_new = [&](Index member) {
        return std::ranges::none_of(examples, [&](Index example) {
            return example == member ||
                   (witnesses.wording &&
                    dot(witnesses.vectors.row(member), witnesses.vectors.row(example)) > too_alike);
        });
    };
    // Each round lets a part go one further beyond its due.
    for (const double least_due : {0.25, -0.75, -1.0 * listed_examples}) {
        for (const Index member : ranked) {
            if (examples.size() == listed_examples) break;
            if (due[part_of[member]] < least_due || !is_new(member)) continue;
            examples.push_back(member);
            --due[part_of[member]];
        }
    }
    for (Index& example : examples) example = witnesses.documents[example];
    return examples;
}

}  // namespace lexatlas
