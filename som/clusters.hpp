#pragma once

#include <vector>

#include "compute/coordinator.hpp"
#include "som/training.hpp"

namespace lexatlas {

struct Clustering {
    /// Per document; `no_index` for an empty one.
    std::vector<Index> clusters{};
    /// Terms x clusters: the sums of the members' shares.
    SparseMatrix sums{};
    std::vector<Index> sizes{};
    /// For vectors that are not counts of terms, in place of the sums: one unit for each cluster.
    std::shared_ptr<const SparseCodebook> centroids{};
};

/// Groups a small map's units by spherical k-means, weighted by their hits, from several random
/// starts. Returns each document's group, for each start.
std::vector<std::vector<Index>> group_units(const TrainedMap& map, std::size_t groups,
                                            std::size_t tries, std::uint64_t seed);

/// How many starting points a collection of this size can afford.
std::size_t affordable_starts(const DeviceRows::Shape& shares, std::size_t clusters);

/// Refines each start by the sequential information bottleneck, and returns the result that says
/// the most about the terms. Rows of `shares` sum to 1.
Clustering refine_clusters(const Rows& shares, std::size_t clusters,
                           std::span<const std::vector<Index>> starts, Device& device);

/// The same for unit vectors of any sign, by spherical k-means, keeping the best mean cosine.
Clustering refine_centroids(const Rows& vectors, std::size_t clusters,
                            std::span<const std::vector<Index>> starts, Device& device);

Work refine_work(const DeviceRows::Shape& shares, std::size_t clusters, std::size_t starts);

}  // namespace lexatlas
