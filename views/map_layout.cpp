#include "views/map_layout.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"

namespace lexatlas {
namespace {

/// Per unit: how many steps it is from another group or from the edge.
std::vector<Index> depths_of(const Grid& grid, std::span<const Index> groups) {
    std::vector<Index> depths(grid.units(), no_index);
    std::vector<Index> reached;
    for (Index unit = 0; unit < grid.units(); ++unit) {
        const auto same = std::ranges::count_if(
            grid.neighbours(unit), [&](Index other) { return groups[other] == groups[unit]; });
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

/// Each anchor starts deep inside its group, and moves to the middle of the patch around it.
std::vector<Anchor> anchors_of(const Grid& grid, std::span<const Index> groups, std::size_t count) {
    const std::vector<Index> depths = depths_of(grid, groups);
    std::vector<Anchor> anchors;
    for (const std::vector<Index>& units : members_of(groups, count)) {
        Anchor& anchor = anchors.emplace_back(Anchor{.area = units.size()});
        if (units.empty()) continue;
        anchor.centre = grid.centre(std::ranges::max(units, {}, [&](Index unit) {
            return std::pair(depths[unit],
                             std::ranges::count_if(grid.neighbours(unit), [&](Index other) {
                                 return groups[other] == groups[unit];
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

/// Each cluster in turn takes the colour that it touches least, and of those the least used.
std::vector<Index> colours_of(const Grid& grid, std::span<const Index> clusters,
                              std::size_t count) {
    std::vector<Index> colours(count, no_index);
    std::array<std::size_t, region_colours.size()> uses{};
    for (Index c = 0; const std::vector<Index>& units : members_of(clusters, count)) {
        // Olive is much like pear, so it is only for emergencies.
        std::array<std::size_t, region_colours.size()> costs = uses;
        costs.back() += count;
        for (const Index unit : units) {
            for (const Index other : grid.neighbours(unit)) {
                if (const Index colour = colours[clusters[other]]; colour != no_index)
                    costs.at(colour) += 2 * count;
            }
        }
        colours[c] = std::ranges::min_element(costs) - costs.begin();
        ++uses.at(colours[c++]);
    }
    return colours;
}

/// Units of one cluster that touch form a patch. A patch is an island if it holds a small part of
/// its cluster and fewer documents than two average units.
std::vector<Index> sink_islands(const Atlas& atlas) {
    const std::vector<UnitSummary>& units = atlas.units;
    std::vector<Index> drawn_as(units.size(), no_index);
    std::vector<bool> seen(units.size());
    for (Index start = 0; start < units.size(); ++start) {
        if (seen[start]) continue;
        seen[start] = true;
        std::vector<Index> patch{start};
        std::size_t documents = 0;
        for (std::size_t next = 0; next < patch.size(); ++next) {
            documents += units[patch[next]].count;
            for (const Index unit : atlas.grid.neighbours(patch[next])) {
                if (seen[unit] || units[unit].cluster != units[start].cluster) continue;
                seen[unit] = true;
                patch.push_back(unit);
            }
        }
        if (documents * units.size() < 2 * atlas.documents.size() &&
            10 * documents < atlas.clusters[units[start].cluster].size)
            continue;
        for (const Index unit : patch) drawn_as[unit] = unit;
    }
    if (std::ranges::count(drawn_as, no_index) == std::ssize(units)) return sequence(units.size());
    atlas.grid.fill_gaps(drawn_as);
    return drawn_as;
}

}  // namespace

MapLayout lay_out(const Atlas& atlas) {
    std::vector<Index> drawn_as = sink_islands(atlas);
    std::size_t stride = 1;
    for (const ClusterSummary& cluster : atlas.clusters)
        stride = std::max(stride, cluster.subclusters.size());
    std::vector<Index> clusters;
    std::vector<Index> parts;
    for (const Index source : drawn_as) {
        const UnitSummary& unit = atlas.units[source];
        clusters.push_back(unit.cluster);
        parts.push_back(unit.cluster * stride + std::min<std::size_t>(unit.subcluster, stride - 1));
    }
    const std::size_t count = atlas.clusters.size();
    const std::vector<Index> colours = colours_of(atlas.grid, clusters, count);
    const std::vector<Anchor> anchors = anchors_of(atlas.grid, clusters, count);
    const std::vector<Anchor> part_anchors = anchors_of(atlas.grid, parts, count * stride);
    std::vector<RegionLayout> regions(count);
    for (std::size_t c = 0; c < count; ++c) {
        const Anchor* first = &part_anchors[c * stride];
        regions[c] = {.colour = region_colours.at(colours[c]),
                      .anchor = anchors[c],
                      .subclusters = {first, first + atlas.clusters[c].subclusters.size()}};
    }
    return {.regions = std::move(regions), .drawn_as = std::move(drawn_as)};
}

}  // namespace lexatlas
