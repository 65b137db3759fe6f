#pragma once

#include "corpora/documents.hpp"
#include "som/describe/changes.hpp"
#include "som/describe/labels.hpp"
#include "som/describe/quality.hpp"
#include "som/describe/timeline.hpp"
#include "som/describe/trends.hpp"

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

/// How a collection differs from the one that an earlier map was made from.
struct Turnover {
    std::vector<bool> is_old{};  ///< Per document.
    std::size_t previous_documents = 0;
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
    /// Per level of the tree: its topics by number, but for empty ones at the end.
    std::vector<std::vector<ClusterSummary>> levels{};
    std::vector<UnitSummary> units{};
    MapQuality quality{};
    std::optional<Timeline> timeline{};
    /// For a map of vectors with few features.
    std::vector<Plane> planes{};
    /// The names file that it was made with. The labels are then its names, and its moves are made.
    std::vector<Edit> edits{};
    /// After an update.
    std::optional<Turnover> turnover{};
    /// These two are of the clusters as they are named.
    std::vector<Change> changes{};
    std::vector<Trend> trends{};
    /// The documents are only placed on a map that others made.
    bool visiting = false;

    [[nodiscard]] const std::vector<ClusterSummary>& clusters() const {
        return levels[tree.cluster_level()];
    }
    /// The documents that a topic's region stands for.
    [[nodiscard]] std::size_t weight_of(const ClusterSummary& topic) const {
        return visiting ? topic.previous_size.value_or(0) + topic.size : topic.size;
    }
};

}  // namespace lexatlas
