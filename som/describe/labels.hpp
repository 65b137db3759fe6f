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
};

/// The documents that topics are described by, with no copies among them.
struct Witnesses {
    std::vector<Index> documents{};
    Matrix vectors{};
    /// Null where the vectors are not of texts. Topics are then labelled by number.
    const Wording* wording = nullptr;
};

/// Per level and topic. No two topics have one label, unless they have the same documents.
std::vector<std::vector<ClusterSummary>> summarise_levels(const Placements& placements,
                                                          const TopicTree& tree,
                                                          const Witnesses& witnesses);

}  // namespace lexatlas
