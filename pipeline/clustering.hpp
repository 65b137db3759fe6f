#pragma once

#include "pipeline/topic_map.hpp"
#include "som/atlas.hpp"

namespace lexatlas {

struct ClusterOptions {
    FeatureOptions features{};
    MapOptions map{};
    ScaleKind scale = ScaleKind::none;  ///< For vectors.
    /// A field of dates, for each cluster's size over time.
    std::string time_field{};
    /// Whether the results may quote the documents.
    bool with_text = true;
};

struct MappedCollection {
    TopicMap map;
    Atlas atlas;
};

/// Labels in the input are never used to cluster, only to measure the result. In a team, only the
/// leader's result is complete.
MappedCollection cluster(Input input, ClusterOptions options, Context& context);

}  // namespace lexatlas
