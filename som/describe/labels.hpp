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
    std::string colour{};
    /// What a names file's moves have added to its size.
    std::ptrdiff_t moved_in = 0;

    /// Beside an earlier map: its size there, unless it is new,
    std::optional<std::size_t> previous_size{};
    /// and how many of those documents have left the collection.
    std::size_t departed = 0;
};

/// The documents that topics are described by, with no copies among them.
struct Witnesses {
    std::vector<Index> documents{};
    Matrix vectors{};
    /// Null where the vectors are not of texts. Topics are then labelled by number.
    const Wording* wording = nullptr;
};

/// Per level and topic. No two topics have one label, unless they have the same documents.
/// `kept` has the labels of an earlier map, which its topics keep.
std::vector<std::vector<ClusterSummary>> summarise_levels(const Placements& placements,
                                                          const TopicTree& tree,
                                                          const Witnesses& witnesses,
                                                          std::span<const StringList> kept = {});

}  // namespace lexatlas
