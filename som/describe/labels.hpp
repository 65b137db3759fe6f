#pragma once

#include <string>
#include <vector>

#include "som/describe/wording.hpp"
#include "som/map_model.hpp"

namespace lexatlas {

struct ClusterSummary {
    std::string label{};
    std::size_t size = 0;
    std::vector<std::string> terms{};
    /// Typical documents, by number. No two are alike.
    std::vector<Index> examples{};
    /// Its documents have little in common.
    bool mixed = false;
    std::vector<ClusterSummary> subclusters{};
};

/// The documents that clusters are described by, with no copies among them.
struct Witnesses {
    std::vector<Index> documents{};
    Matrix vectors{};
    /// Null where the vectors are not of texts. Clusters are then labelled by number.
    const Wording* wording = nullptr;
};

/// For each cluster, the words and phrases that most set it apart from the others, and for each
/// sub-cluster those that set it apart within its cluster. Labels are distinct.
std::vector<ClusterSummary> summarise_clusters(const Placements& placements, std::size_t clusters,
                                               const Witnesses& witnesses);

/// The same for each level of a tree, without sub-clusters.
std::vector<std::vector<ClusterSummary>> summarise_levels(const Placements& placements,
                                                          const TopicTree& tree,
                                                          const Witnesses& witnesses);

/// For each unit, the words that weigh most in it.
std::vector<std::vector<std::string>> unit_terms(const SparseCodebook& codebook,
                                                 const Wording& wording);

}  // namespace lexatlas
