#pragma once

#include "corpora/documents.hpp"
#include "som/describe/labels.hpp"
#include "som/describe/quality.hpp"
#include "som/describe/timeline.hpp"

namespace lexatlas {

/// One feature of a map of vectors, in the data's own units.
struct Plane {
    std::string name{};
    std::vector<float> values{};  ///< Per unit.
};

/// A row of a names file: a topic's name and whether it is split, or a document that moves to it.
struct Edit {
    Index level = no_index;  ///< `no_index`, in a file that no map has checked: the clusters'.
    Index topic = 0;
    std::string label{};  ///< The topic's own, whatever it is named.
    std::string name{};
    bool split = false;
    std::string document{};  ///< An id.
};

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
    /// Per level of the tree: the topics that have documents, largest first.
    std::vector<std::vector<ClusterSummary>> levels{};
    std::vector<UnitSummary> units{};
    MapQuality quality{};
    std::optional<Timeline> timeline{};
    /// For a map of vectors with few features.
    std::vector<Plane> planes{};
    /// The names file that it was made with. The labels are then its names, and its moves are made.
    std::vector<Edit> edits{};

    [[nodiscard]] const std::vector<ClusterSummary>& clusters() const {
        return levels[tree.cluster_level()];
    }
};

}  // namespace lexatlas
