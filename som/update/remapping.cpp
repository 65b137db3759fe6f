#include "som/update/remapping.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>

#include "core/parallel.hpp"
#include "som/map/units.hpp"
#include "som/update/territory.hpp"

namespace lexatlas {
namespace {

/// The earlier tree down to its clusters, and a branch for each further one.
TopicTree with_branches(const TopicTree& earlier, std::size_t clusters) {
    std::vector<std::vector<Index>> levels = earlier.parents();
    levels.resize(earlier.cluster_level() + 1);
    while (levels.back().size() < clusters) {
        Index parent = no_index;
        for (std::vector<Index>& level : levels) {
            level.push_back(parent);
            parent = level.size() - 1;
        }
    }
    return {std::move(levels), earlier.cluster_level()};
}

/// A cluster's parts follow its documents: each unit goes to the part that most of its own had.
Heritage parts_carried_over(const MapModel& earlier, const Placements& before,
                            const Placements& now) {
    Heritage heritage = earlier.heritage();
    const std::size_t units = earlier.grid().units();
    std::vector<std::pair<std::size_t, std::uint8_t>> votes;
    for (std::size_t d = 0; d < now.size(); ++d) {
        if (!now[d].placed() || now[d].cluster != before[d].cluster) continue;
        const std::size_t row = now[d].cluster * units;
        votes.emplace_back(row + now[d].unit, heritage.parts[row + before[d].unit]);
    }
    tbb::parallel_sort(votes);
    stop_if_asked();
    std::vector<std::ptrdiff_t> most(heritage.parts.size());
    for (auto first = votes.begin(); first != votes.end();) {
        const auto last = std::upper_bound(first, votes.end(), *first);
        const auto [cell, part] = *first;
        if (last - first > most[cell]) {
            most[cell] = last - first;
            heritage.parts[cell] = part;
        }
        first = last;
    }
    return heritage;
}

}  // namespace

Mapping remake_map(const Rows& vectors, const Copies& copies, Judged judged, bool of_text,
                   const MapModel& earlier, const Placements& before, Context& context) {
    constexpr std::size_t epochs = 4;
    const Grid& grid = earlier.grid();
    const std::size_t count = judged.rule.clusters();
    const bool coheres = std::ranges::max(earlier.bonus()) > 0;
    std::vector<Index> units(before.size());
    std::ranges::transform(before, units.begin(), &Placement::unit);
    std::vector<Index> owners;
    if (of_text && coheres) {
        owners = move_borders(grid, unit_owners(earlier, before), count, judged.clusters, units);
        move_within_borders(grid, owners, count, earlier.rule().clusters(), judged.clusters, units);
    }
    const MapPlan plan{.grid = grid,
                       .distance = earlier.distance(),
                       .epochs = epochs,
                       .cohesion = coheres ? MapOptions().cohesion : 0,
                       .seed = context.seed,
                       .clusters = judged.clusters,
                       .tree = with_branches(earlier.tree(), count),
                       .start = units,
                       .owners = owners};
    Mapping mapping = train_and_place(SharedRows::cut_from(vectors, context.team),
                                      std::move(judged.rule), plan, context);
    complete(mapping, copies, parts_carried_over(earlier, before, mapping.placements), context);
    return mapping;
}

}  // namespace lexatlas
