#pragma once

#include "compute/context.hpp"
#include "features/copies.hpp"
#include "som/map_model.hpp"

namespace lexatlas {

struct Mapping {
    MapModel model;
    /// Per document, copies included: where the model places it. Only the leader has these, and
    /// only its model is complete.
    Placements placements;
};

/// Finds the clusters, and then trains a map on which each document is drawn to its own cluster's
/// units. `vectors` are the distinct documents, as `Geometry` leaves them. Only the leader needs
/// `copies`.
Mapping make_map(SharedRows vectors, const Copies& copies, bool of_text, const MapOptions& options,
                 Context& context);

}  // namespace lexatlas
