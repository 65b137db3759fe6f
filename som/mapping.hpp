#pragma once

#include "compute/context.hpp"
#include "features/copies.hpp"
#include "som/map_model.hpp"

namespace lexatlas {

struct Mapping {
    MapModel model;
    /// Per document, copies included: where the model places it.
    Placements placements;
};

/// Finds the clusters, and then trains a map on which each document is drawn to its own cluster's
/// units. `vectors` are the distinct documents, as `Geometry` leaves them.
Mapping make_map(const Rows& vectors, const Copies& copies, bool of_text, const MapOptions& options,
                 Context& context);

}  // namespace lexatlas
