#pragma once

#include <string>
#include <vector>

#include "core/strings.hpp"
#include "som/mapping.hpp"

namespace lexatlas {

struct ClusterSummary {
    std::string label{};
    std::size_t size = 0;
    std::vector<std::string> terms{};
    /// Typical documents, by number. No two are alike.
    std::vector<Index> examples{};
};

/// For each cluster, the terms that most set it apart. Labels are distinct. A map of
/// given vectors has no vocabulary, and its clusters are labelled by number.
std::vector<ClusterSummary> summarise_clusters(const Mapping& mapping,
                                               const StringList& vocabulary);

/// The terms that weigh most in a row, best first, leaving out numbers and the like, and terms
/// that only repeat a better one ("fight", "fighting").
std::vector<std::string> telling_terms(const SparseRow& scores, const StringList& vocabulary,
                                       std::size_t count);

}  // namespace lexatlas
