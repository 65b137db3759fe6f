#include "som/units.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "som/labels.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t unit_terms = 5;

void assign_clusters(const Mapping& mapping, std::vector<UnitSummary>& units) {
    const Grid& grid = mapping.model.grid();
    const std::size_t clusters = mapping.model.clusters();
    const Buffer<Index>& places = mapping.placements.matches.best;
    // A share is at most 1, so the neighbours only break ties, and speak for an empty unit.
    std::vector<float> votes =
        cluster_shares(mapping.placements.clusters, clusters, places, grid.neighbourhood(1));
    for (std::size_t d = 0; d < places.size(); ++d) {
        if (places[d] == no_index) continue;
        ++units[places[d]].count;
        votes[mapping.placements.clusters[d] * units.size() + places[d]] += 1;
    }
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
        Index& best = units[unit].cluster;
        for (Index c = 1; c < clusters; ++c) {
            if (votes[c * units.size() + unit] > votes[best * units.size() + unit]) best = c;
        }
    }
}

}  // namespace

std::vector<UnitSummary> summarise_units(const Mapping& mapping, const StringList& vocabulary) {
    const Grid& grid = mapping.model.grid();
    const std::vector<float>& scales = mapping.model.codebook().scales;
    const SparseMatrix weights = transpose(mapping.model.codebook().weights);
    std::vector<UnitSummary> units(grid.units());
    assign_clusters(mapping, units);
    parallel_ranges(units.size(), [&](std::size_t first, std::size_t last) {
        std::vector<float> dense(weights.width);
        for (Index unit = first; unit < last; ++unit) {
            const SparseRow own = weights.row(unit);
            units[unit].terms = telling_terms(own, vocabulary, unit_terms);
            for (std::size_t i = 0; i < own.size(); ++i)
                dense[own.columns[i]] = own.values[i] * scales[unit];
            const std::vector<Index> neighbours = grid.neighbours(unit);
            for (const Index other : neighbours) {
                const SparseRow row = weights.row(other);
                double product = 0;
                for (std::size_t i = 0; i < row.size(); ++i)
                    product += dense[row.columns[i]] * row.values[i];
                units[unit].height += std::max(1 - product * scales[other], 0.0) /
                                      static_cast<double>(neighbours.size());
            }
            for (const Index term : own.columns) dense[term] = 0;
        }
    });
    return units;
}

}  // namespace lexatlas
