#pragma once

#include "compute/context.hpp"
#include "features/copies.hpp"
#include "som/map_model.hpp"
#include "som/topics/clustering.hpp"

namespace lexatlas {

struct Mapping {
    MapModel model;
    /// Per document, copies included: where the model places it. Only the leader has these, and
    /// only its model is complete.
    Placements placements;
};

/// A rule, and the cluster that it gives each distinct document.
struct Judged {
    ClusterRule rule;
    std::vector<Index> clusters{};
};

/// Those of so many rows that a thinning draws, ascending.
std::vector<Index> drawn_rows(Thinning thinning, std::size_t rows);

// In all of these, `vectors` are the distinct documents as `Geometry` leaves them, and only the
// leader needs `copies`.

/// For so many distinct documents. Throws if the options want more clusters than can be.
ClusterPlan plan_clusters(const MapOptions& options, const Copies& copies, std::size_t distinct,
                          Context& context);

Judged find_clusters(const SharedRows& vectors, const Copies& copies, bool of_text,
                     const MapOptions& options, Context& context);

/// Numbers the clusters by size, and trains a map on which each document is drawn to its own
/// cluster's units. For texts, each topic then becomes one region.
Mapping make_map(SharedRows vectors, const Copies& copies, Judged judged, bool of_text,
                 const MapOptions& options, Context& context);

// Its two steps. Between them, the placements are those of the distinct documents.
Mapping train_and_place(SharedRows vectors, ClusterRule rule, const MapPlan& plan,
                        Context& context);
void complete(Mapping& mapping, const Copies& copies, const Heritage& heritage, Context& context);

}  // namespace lexatlas
