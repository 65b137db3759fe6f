#pragma once

#include "compute/context.hpp"
#include "som/map_model.hpp"

namespace lexatlas {

struct Mapping {
    MapModel model;
    /// Of the documents that the model was made from, as it would place them anew.
    Placements placements;
    /// What their clusters were judged by: their term counts scaled to sum to 1, or their vectors.
    Rows shares;
};

/// Clusters documents and lays them out:
///
/// 1. A small plain map is trained, and its units are grouped.
/// 2. Those groups, and random ones, are refined document by document; the best result is kept.
/// 3. The full map is trained with each document drawn to its own cluster's units.
///
/// `vectors` have length 1. `counts` is null where they were not made from text.
Mapping make_map(const Rows& counts, const Rows& vectors, const MapOptions& options,
                 Context& context);

}  // namespace lexatlas
