#include "som/map/units.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace lexatlas {

std::vector<Index> unit_owners(const MapModel& model, const Placements& placements) {
    const Grid& grid = model.grid();
    const std::size_t count = model.rule().clusters();
    const std::size_t units = grid.units();
    std::vector<Index> clusters;
    std::vector<Index> places;
    clusters.reserve(placements.size());
    places.reserve(placements.size());
    for (const Placement& placement : placements) {
        if (!placement.placed()) continue;
        clusters.push_back(placement.cluster);
        places.push_back(placement.unit);
    }
    // A share is at most 1, so the neighbours only break ties, and speak for an empty unit.
    std::vector<float> votes = cluster_shares(clusters, count, places, grid.neighbourhood(1));
    for (std::size_t d = 0; d < places.size(); ++d) votes[clusters[d] * units + places[d]] += 1;
    std::ranges::transform(votes, model.bonus(), votes.begin(),
                           [](float vote, float bonus) { return vote + std::max(bonus, 0.0F); });
    std::vector<Index> owners(units, no_index);
    for (Index unit = 0; unit < units; ++unit) {
        float most = 0;
        for (Index c = 0; c < count; ++c) {
            if (votes[c * units + unit] <= most) continue;
            most = votes[c * units + unit];
            owners[unit] = c;
        }
    }
    grid.fill_gaps(owners);
    std::ranges::replace(owners, no_index, 0);
    return owners;
}

std::vector<UnitSummary> summarise_units(const Mapping& mapping) {
    const Grid& grid = mapping.model.grid();
    const std::vector<float>& scales = mapping.model.codebook().scales;
    const SparseMatrix weights = transpose(mapping.model.codebook().weights);
    std::vector<UnitSummary> units;
    for (const Index owner : unit_owners(mapping.model, mapping.placements)) {
        const auto [subcluster, leaf] = mapping.model.part_of(owner, units.size());
        units.push_back({.cluster = owner, .subcluster = subcluster, .leaf = leaf});
    }
    for (const Placement& placement : mapping.placements) {
        if (placement.placed()) ++units[placement.unit].count;
    }
    parallel_ranges(units.size(), [&](std::size_t first, std::size_t last) {
        std::vector<float> dense(weights.width);
        for (Index unit = first; unit < last; ++unit) {
            const SparseRow own = weights.row(unit);
            for (std::size_t i = 0; i < own.size(); ++i)
                dense[own.columns[i]] = own.values[i] * scales[unit];
            const double own_square = squared_norm(own) * scales[unit] * scales[unit];
            const std::vector<Index> neighbours = grid.neighbours(unit);
            for (const Index other : neighbours) {
                const SparseRow row = weights.row(other);
                double square = own_square;
                for (std::size_t i = 0; i < row.size(); ++i) {
                    const float weight = row.values[i] * scales[other];
                    square += weight * (weight - 2 * dense[row.columns[i]]);
                }
                units[unit].height +=
                    std::max(square / 2, 0.0) / static_cast<double>(neighbours.size());
            }
            for (const Index term : own.columns) dense[term] = 0;
        }
    });
    return units;
}

}  // namespace lexatlas
