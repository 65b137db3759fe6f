#pragma once

#include "corpora/documents.hpp"
#include "som/describe/labels.hpp"
#include "som/describe/quality.hpp"
#include "som/describe/timeline.hpp"

namespace lexatlas {

/// What a map says of the collection that it was made from.
struct Atlas {
    std::string title{};
    Grid grid{};
    TopicTree tree{};
    Records documents{};
    std::vector<std::string> kept_fields{};
    /// Empty for vectors, and for a map that must hold no text.
    TextSample texts{};
    Placements placements{};
    /// Those that have documents, largest first.
    std::vector<ClusterSummary> clusters{};
    /// Per level of the tree: likewise.
    std::vector<std::vector<ClusterSummary>> levels{};
    std::vector<UnitSummary> units{};
    MapQuality quality{};
    std::optional<Timeline> timeline{};
};

}  // namespace lexatlas
