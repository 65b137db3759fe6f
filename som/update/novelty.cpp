#include "som/update/novelty.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "som/describe/surprise.hpp"

namespace lexatlas {
namespace {

using Group = std::vector<Index>;

/// The new documents, and not many more old ones: among all of those, a new topic could be too
/// small for a cluster of its own.
std::vector<Index> draw_both_ages(const std::vector<bool>& is_old, std::uint64_t seed) {
    constexpr std::size_t most_new = 30'000;
    constexpr std::size_t enough_old = 1000;
    std::vector<Index> all = sequence(is_old.size());
    Random(seed).shuffle(all);
    const std::size_t news = std::min<std::size_t>(std::ranges::count(is_old, false), most_new);
    std::array room{news, std::max(3 * news / 2, enough_old)};
    std::vector<Index> drawn;
    for (const Index d : all) {
        std::size_t& left = room.at(is_old[d] ? 1 : 0);
        if (left == 0) continue;
        --left;
        drawn.push_back(d);
    }
    std::ranges::sort(drawn);
    return drawn;
}

/// Several to a known topic, or more where short rows make that cheap, but large enough for their
/// age to be more than chance.
std::size_t small_cluster_count(std::size_t documents, double entries, std::size_t known) {
    constexpr double cheap_products = 4e7;
    const auto cheap = static_cast<std::size_t>(cheap_products / std::max(entries, 1.0));
    const std::size_t wanted = std::max(
        {7 * known / 2, documents / 150, std::min(cheap, documents / 36), std::size_t{12}});
    return std::max<std::size_t>(std::min({wanted, documents / 24, std::size_t{512}}), 2);
}

/// The new documents of the small clusters that are new matter, with no document in two.
std::vector<Group> new_matter(std::span<const Members> runs, std::size_t clusters,
                              std::span<const Index> documents, const std::vector<bool>& is_old) {
    constexpr double few = 0.7;
    const auto old_share = [&](const auto& some) {
        return Share{.count = static_cast<double>(
                         std::ranges::count_if(some, [&](Index d) { return is_old[d]; })),
                     .total = static_cast<double>(some.size())};
    };
    const Share all = old_share(documents);
    std::vector<std::pair<double, Group>> young;
    for (const Members& run : runs) {
        for (Group& group : members_of(run, clusters)) {
            for (Index& d : group) d = documents[d];
            const Share own = old_share(group);
            if (own.value() < few * (all - own).value() &&
                -surprise(own, all - own) > beyond_chance(runs.size() * clusters))
                young.emplace_back(own.value(), std::move(group));
        }
    }
    std::ranges::sort(young);
    std::vector<bool> taken(is_old.size());
    std::vector<Group> groups;
    for (auto& [share, group] : young) {
        std::erase_if(group, [&](Index d) { return is_old[d]; });
        const std::size_t size = group.size();
        if (2 * std::erase_if(group, [&](Index d) { return taken[d]; }) >= size) continue;
        for (const Index d : group) taken[d] = true;
        groups.push_back(std::move(group));
    }
    return groups;
}

/// The cosines between groups' means, seen from the mean of all documents. No document is
/// multiplied by itself, which would make small groups seem unlike everything.
class Likeness {
public:
    Likeness(const Matrix& vectors, std::vector<Group> groups) : count_(groups.size() + 1) {
        groups.push_back(sequence(vectors.rows()));
        const SparseMatrix sums = sum_rows(vectors, groups);
        products_.resize(count_ * count_);
        parallel_for(count_, [&](std::size_t a) {
            std::vector<float> dense(sums.width);
            const SparseRow own = sums.row(a);
            for (std::size_t i = 0; i < own.size(); ++i) dense[own.columns[i]] = own.values[i];
            for (std::size_t b = 0; b < count_; ++b) {
                const SparseRow row = sums.row(b);
                for (std::size_t i = 0; i < row.size(); ++i)
                    product(a, b) += double{dense[row.columns[i]]} * row.values[i];
            }
            for (const Index d : groups[a]) product(a, a) -= squared_norm(vectors.row(d));
        });
        for (const Group& group : groups) sizes_.push_back(static_cast<double>(group.size()));
    }

    [[nodiscard]] double of(std::size_t a, std::size_t b) const {
        return centred(a, b) /
               std::sqrt(std::max(centred(a, a), 1e-9) * std::max(centred(b, b), 1e-9));
    }

    /// `a` becomes both.
    void join(std::size_t a, std::size_t b) {
        for (std::size_t c = 0; c < count_; ++c) product(a, c) += product(b, c);
        for (std::size_t c = 0; c < count_; ++c) product(c, a) += product(c, b);
        sizes_[a] += sizes_[b];
    }

private:
    double& product(std::size_t a, std::size_t b) { return products_[a * count_ + b]; }
    [[nodiscard]] double mean(std::size_t a, std::size_t b) const {
        return ratio(products_[a * count_ + b], sizes_[a] * (sizes_[b] - (a == b ? 1 : 0)));
    }
    [[nodiscard]] double centred(std::size_t a, std::size_t b) const {
        const std::size_t all = count_ - 1;
        return mean(a, b) - mean(a, all) - mean(b, all) + mean(all, all);
    }

    std::size_t count_;
    std::vector<double> products_;
    std::vector<double> sizes_;
};

/// How like its nearest neighbour a known cluster usually is.
double usual_likeness(const Matrix& vectors, Partition known, const std::vector<bool>& is_old) {
    for (std::size_t d = 0; d < is_old.size(); ++d) {
        if (!is_old[d]) known.members[d] = no_index;
    }
    const Likeness likeness(vectors, members_of(known.members, known.clusters));
    std::vector<double> nearest(known.clusters, 0);
    for (std::size_t a = 0; a < known.clusters; ++a) {
        for (std::size_t b = 0; b < known.clusters; ++b)
            nearest[a] = a == b ? nearest[a] : std::max(nearest[a], likeness.of(a, b));
    }
    return median(std::move(nearest));
}

/// Joins the most alike two, for as long as they are more alike than `enough`.
void join_groups(const Matrix& vectors, double enough, std::vector<Group>& groups) {
    Likeness likeness(vectors, groups);
    for (std::vector<Index> left = sequence(groups.size());;) {
        std::optional<std::pair<Index, Index>> best;
        double most = enough;
        for (const Index a : left) {
            for (const Index b : left) {
                if (a >= b || likeness.of(a, b) <= most) continue;
                most = likeness.of(a, b);
                best = {a, b};
            }
        }
        if (!best) break;
        const auto [a, b] = *best;
        likeness.join(a, b);
        std::ranges::copy(std::exchange(groups[b], {}), std::back_inserter(groups[a]));
        std::erase(left, b);
    }
    std::erase(groups, Group());
}

}  // namespace

std::vector<Group> find_new_topics(const Partition& known, const std::vector<bool>& is_old,
                                   UpdateMethod& method, std::uint64_t seed) {
    constexpr std::ptrdiff_t fewest = 8;
    if (std::ranges::count(is_old, false) < fewest) return {};
    const std::vector<Index> documents = draw_both_ages(is_old, seed);
    const std::size_t clusters = small_cluster_count(
        documents.size(), ratio(method.vectors().nonzeros() * documents.size(), is_old.size()),
        known.clusters);
    std::vector<Group> groups =
        new_matter(method.scatter(documents, clusters), clusters, documents, is_old);
    if (groups.size() < 2) return groups;
    // Groups still hold some documents of the old topics around them, which makes them more alike.
    constexpr double margin = 0.15;
    join_groups(method.vectors(), usual_likeness(method.vectors(), known, is_old) + margin, groups);
    return groups;
}

}  // namespace lexatlas
