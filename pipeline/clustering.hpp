#pragma once

#include "pipeline/topic_map.hpp"
#include "som/atlas.hpp"

namespace lexatlas {

class SharedDocuments;

struct ClusterOptions {
    FeatureOptions features{};
    MapOptions map{};
    ScaleKind scale = ScaleKind::none;  ///< For vectors.
    Presentation presentation{};
    /// Whether ranks may keep their documents' ids and labels, which `MappedCollection::shared`
    /// then writes. Nothing can be moved by its id then.
    bool records_stay = false;
};

struct MappedCollection {
    TopicMap map;
    Atlas atlas;
    /// Where the atlas has the ids and labels of only a sample.
    std::shared_ptr<const SharedDocuments> shared{};
};

/// Of the clusters and the map together.
Work forecast_mapping(const InputSize& size);

/// Labels in the input are never used to cluster, only to measure the result. In a team, only the
/// leader's result is complete.
MappedCollection cluster(Input input, ClusterOptions options, Context& context);

}  // namespace lexatlas
