#pragma once

#include "som/update/method.hpp"

namespace lexatlas {

/// A collection that a map has seen some of.
struct Succession {
    /// Per document: its cluster by the earlier rule, or `no_index`,
    Members verdicts{};
    /// and whether the earlier map was made from it.
    std::vector<bool> is_old{};
    /// Per earlier cluster: whether it goes on. The others' documents have no verdict.
    std::vector<bool> lives{};
};

/// The rule for the collection as it is now. Clusters keep their numbers, and new ones come after
/// them, largest first. They improve as far as they can while nine in ten old documents stay.
/// `documents` are those of `method`, as a rule sees them.
ClusterRule revise_clusters(const Features& documents, const Succession& succession,
                            UpdateMethod& method, std::uint64_t seed);

}  // namespace lexatlas
