#pragma once

#include "pipeline/clustering.hpp"

// The topics of an atlas, as its files list them.

namespace lexatlas {

std::vector<std::string> example_ids(const Atlas& atlas, const ClusterSummary& topic);

/// A topic's children that the atlas lists. A topic of the last level is its own only part.
std::vector<Naming::Address> parts_of(const Atlas& atlas, Naming::Address topic);

/// The clusters as a person has merged and split them, largest first.
struct NamedClusters {
    struct Cluster {
        std::string name{};
        Index id = 0;    ///< The cluster that its largest topic is, or is part of.
        Index leaf = 0;  ///< That topic's largest.
        std::size_t size = 0;
        std::vector<Naming::Address> topics{};  ///< Largest first.
    };

    std::vector<Cluster> clusters{};
    std::vector<Index> of_documents{};  ///< Places in `clusters`, or `no_index`.

    static NamedClusters of(const MappedCollection& mapped);
};

}  // namespace lexatlas
