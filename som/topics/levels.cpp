#include "som/topics/levels.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "som/map/geometry.hpp"
#include "som/topics/cluster_rule.hpp"
#include "som/topics/linkage.hpp"

namespace lexatlas {
namespace {

/// Topics in any order, each with its parent and size.
struct Level {
    std::vector<Index> parents{};
    std::vector<std::size_t> sizes{};

    void add(Index parent, std::size_t size) {
        parents.push_back(parent);
        sizes.push_back(size);
    }
    /// Appends it to a tree's level, largest first, and returns each topic's number there.
    std::vector<Index> append_to(std::vector<Index>& level) const {
        std::vector<Index> numbers = ranks_by_size(sizes);
        for (Index& number : numbers) number += level.size();
        level.resize(level.size() + numbers.size());
        for (std::size_t t = 0; t < numbers.size(); ++t) level[numbers[t]] = parents[t];
        return numbers;
    }
};

/// Numbers one cluster's parts from the largest, and returns their sizes.
std::vector<std::size_t> sort_parts(std::span<const std::size_t> hits,
                                    std::span<std::uint8_t> parts) {
    std::vector<std::size_t> sizes(std::ranges::max(parts) + 1);
    for (std::size_t unit = 0; unit < hits.size(); ++unit) sizes[parts[unit]] += hits[unit];
    const std::vector<Index> ranks = ranks_by_size(sizes);
    for (std::uint8_t& part : parts) part = ranks[part];
    std::ranges::sort(sizes, std::greater{});
    return sizes;
}

/// Per part of a cluster: its group. `units` has a row for each.
std::vector<Index> group_parts(const SparseMatrix& units, std::span<const std::size_t> hits,
                               std::span<const std::uint8_t> parts, std::size_t count) {
    std::vector<std::vector<Index>> held(count);
    for (Index unit = 0; unit < hits.size(); ++unit) {
        if (hits[unit] > 0) held[parts[unit]].push_back(unit);
    }
    std::vector<std::size_t> areas(count);
    std::ranges::transform(held, areas.begin(), std::ranges::size);
    return group_alike(sum_rows(units, held), areas, std::sqrt(static_cast<double>(count)));
}

}  // namespace

TopicTree broad_levels(SparseMatrix sums, std::vector<std::size_t> sizes) {
    const std::size_t added = (sizes.size() >= 8 ? 1 : 0) + (sizes.size() >= 45 ? 1 : 0);
    const double branching = std::pow(sizes.size(), 1 / static_cast<double>(added + 1));
    std::vector<std::vector<Index>> levels(added + 1);
    for (std::size_t level = added; level > 0; --level) {
        levels[level] = group_alike(copy_of(sums), sizes, std::pow(branching, level));
        sizes = group_sizes(levels[level], sizes);
        sums = sum_rows(sums, members_of(levels[level], sizes.size()));
    }
    levels.front().assign(sizes.size(), no_index);
    return {std::move(levels), added};
}

TopicTree with_fine_levels(const TopicTree& broad, const SparseCodebook& codebook,
                           std::span<const std::size_t> hits, std::span<std::uint8_t> parts,
                           const TopicTree& earlier) {
    constexpr std::size_t many_parts = 6;
    const std::size_t units = codebook.scales.size();
    const auto of_cluster = [&](auto table, Index c) { return table.subspan(c * units, units); };
    const Index first = earlier.clusters();
    std::vector<std::vector<std::size_t>> sizes(broad.clusters());
    std::size_t most_parts = 1;
    for (Index c = first; c < sizes.size(); ++c) {
        sizes[c] = sort_parts(of_cluster(hits, c), of_cluster(parts, c));
        most_parts = std::max(most_parts, sizes[c].size());
    }
    if (first == 0 && most_parts == 1) return broad;

    std::vector<std::vector<Index>> levels = earlier.parents();
    if (first == 0)
        levels.resize(broad.levels() + (broad.levels() == 1 && most_parts >= many_parts ? 2 : 1));
    std::ranges::copy(broad.parents(), levels.begin());
    Level leaves;
    for (Index c = first; c < sizes.size(); ++c) {
        for (const std::size_t size : sizes[c]) leaves.add(c, size);
    }
    if (levels.size() > broad.levels() + 1) {
        const SparseMatrix vectors = unit_vectors(codebook);
        Level between;
        leaves.parents.clear();
        for (Index c = first; c < sizes.size(); ++c) {
            const std::vector<Index> groups =
                group_parts(vectors, of_cluster(hits, c), of_cluster(parts, c), sizes[c].size());
            for (const Index group : groups) leaves.parents.push_back(between.sizes.size() + group);
            for (const std::size_t size : group_sizes(groups, sizes[c])) between.add(c, size);
        }
        const std::vector<Index> numbers = between.append_to(levels[broad.levels()]);
        for (Index& parent : leaves.parents) parent = numbers[parent];
    }
    leaves.append_to(levels.back());
    return {std::move(levels), broad.cluster_level()};
}

}  // namespace lexatlas
