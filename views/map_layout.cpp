#include "views/map_layout.hpp"

#include <algorithm>
#include <cmath>

namespace lexatlas {
namespace {

/// Per unit: how many steps it is from another region or from the edge.
std::vector<Index> depths_of(const Grid& grid, std::span<const Index> regions) {
    std::vector<Index> depths(grid.units(), no_index);
    std::vector<Index> reached;
    for (Index unit = 0; unit < grid.units(); ++unit) {
        const auto same = std::ranges::count_if(
            grid.neighbours(unit), [&](Index other) { return regions[other] == regions[unit]; });
        if (same == (grid.shape == GridShape::hex ? 6 : 8)) continue;
        depths[unit] = 0;
        reached.push_back(unit);
    }
    for (std::size_t next = 0; next < reached.size(); ++next) {
        const Index from = reached[next];
        for (const Index unit : grid.neighbours(from)) {
            if (depths[unit] != no_index) continue;
            depths[unit] = depths[from] + 1;
            reached.push_back(unit);
        }
    }
    return depths;
}

/// A leaf with no documents yields its units to the largest leaf of its cluster.
std::vector<Index> own_leaves(const Atlas& atlas) {
    const TopicTree& tree = atlas.tree;
    const std::vector<ClusterSummary>& summaries = atlas.levels.back();
    const auto cluster_of = [&](Index leaf) { return tree.topic_of(leaf, tree.cluster_level()); };
    const auto weight = [&](Index leaf) {
        return leaf < summaries.size() ? atlas.weight_of(summaries[leaf]) : 0;
    };
    std::vector<Index> rising = sequence(summaries.size());
    std::ranges::sort(rising, {}, [&](Index leaf) { return std::pair(weight(leaf), ~leaf); });
    std::vector<Index> largest(tree.clusters(), rising.back());
    for (const Index leaf : rising) {
        if (weight(leaf) > 0) largest[cluster_of(leaf)] = leaf;
    }
    std::vector<Index> leaves;
    leaves.reserve(atlas.units.size());
    for (const UnitSummary& unit : atlas.units)
        leaves.push_back(weight(unit.leaf) > 0 ? unit.leaf : largest[cluster_of(unit.leaf)]);
    return leaves;
}

}  // namespace

/// Units of one cluster that touch form a patch. A patch is an island if it holds a small part of
/// its cluster and fewer documents than two average units.
std::vector<Index> drawn_leaves(const Atlas& atlas) {
    const std::size_t level = atlas.tree.cluster_level();
    const std::size_t units = atlas.units.size();
    std::vector<Index> leaves = own_leaves(atlas);
    const std::vector<Index> clusters = regions_on(atlas.tree, level, leaves);
    std::vector<Index> drawn(units, no_index);
    std::vector<bool> seen(units);
    for (Index start = 0; start < units; ++start) {
        if (seen[start]) continue;
        seen[start] = true;
        std::vector<Index> patch{start};
        std::size_t documents = 0;
        for (std::size_t next = 0; next < patch.size(); ++next) {
            documents += atlas.units[patch[next]].count;
            for (const Index unit : atlas.grid.neighbours(patch[next])) {
                if (seen[unit] || clusters[unit] != clusters[start]) continue;
                seen[unit] = true;
                patch.push_back(unit);
            }
        }
        if (documents * units < 2 * atlas.documents.size() &&
            10 * documents < atlas.levels[level][clusters[start]].size)
            continue;
        for (const Index unit : patch) drawn[unit] = leaves[unit];
    }
    if (std::ranges::count(drawn, no_index) == std::ssize(drawn)) return leaves;
    atlas.grid.fill_gaps(drawn);
    return drawn;
}

std::vector<Index> regions_on(const TopicTree& tree, std::size_t level, std::vector<Index> leaves) {
    for (Index& leaf : leaves) leaf = tree.topic_of(leaf, level);
    return leaves;
}

/// Each anchor starts deep inside its region, and moves to the middle of the patch around it.
std::vector<Anchor> anchors_of(const Grid& grid, std::span<const Index> regions,
                               std::size_t count) {
    const std::vector<Index> depths = depths_of(grid, regions);
    std::vector<Anchor> anchors;
    for (const std::vector<Index>& units : members_of(regions, count)) {
        Anchor& anchor = anchors.emplace_back(Anchor{.area = units.size()});
        if (units.empty()) continue;
        anchor.centre = grid.centre(std::ranges::max(units, {}, [&](Index unit) {
            return std::pair(depths[unit],
                             std::ranges::count_if(grid.neighbours(unit), [&](Index other) {
                                 return regions[other] == regions[unit];
                             }));
        }));
        for (int round = 0; round < 4; ++round) {
            Point sum;
            double total = 0;
            for (const Index unit : units) {
                const Point at = grid.centre(unit);
                const double square =
                    std::pow(at.x - anchor.centre.x, 2) + std::pow(at.y - anchor.centre.y, 2);
                const double weight =
                    (depths[unit] + 1) * std::exp(-5 * square / static_cast<double>(units.size()));
                sum = {.x = sum.x + weight * at.x, .y = sum.y + weight * at.y};
                total += weight;
            }
            anchor.centre = {.x = sum.x / total, .y = sum.y / total};
        }
    }
    return anchors;
}

}  // namespace lexatlas
