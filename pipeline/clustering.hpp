#pragma once

#include "pipeline/topic_map.hpp"
#include "som/atlas.hpp"

namespace lexatlas {

struct ClusterOptions {
    FeatureOptions features{};
    MapOptions map{};
    ScaleKind scale = ScaleKind::none;  ///< For vectors.
    Presentation presentation{};
};

struct MappedCollection {
    TopicMap map;
    Atlas atlas;
};

/// Of the clusters and the map together.
Work forecast_mapping(const InputSize& size);

/// Labels in the input are never used to cluster, only to measure the result. In a team, only the
/// leader's result is complete.
MappedCollection cluster(Input input, ClusterOptions options, Context& context);

}  // namespace lexatlas
