#pragma once

#include <span>
#include <vector>

#include "compute/coordinator.hpp"
#include "som/grid.hpp"

namespace lexatlas {

struct MapPlan {
    Grid grid{};
    std::size_t epochs = 20;
    std::uint64_t seed = 1;
    /// Per document: a cluster, to whose units it is drawn so that clusters become regions.
    /// Empty: a plain map.
    std::span<const Index> clusters{};
    std::size_t cluster_count = 0;
};

struct TrainedMap {
    std::shared_ptr<const SparseCodebook> codebook{};
    /// Clusters x units: the last `Attraction::bonus`.
    std::vector<float> bonus{};
    /// Per document: its unit on the dense codebook.
    Matches matches{};
};

/// Batch self-organizing map (Kohonen 2013) under cosine similarity.
TrainedMap train_map(const Rows& documents, const MapPlan& plan, Device& device, Journal& journal);

/// Keeps the entries that matter and gives the units length 1 again. A larger map must drop more.
std::shared_ptr<const SparseCodebook> prune(Codebook& codebook, std::size_t units);

Work map_work(const DeviceRows::Shape& documents, const MapPlan& plan);

/// Clusters x units: the share of each cluster among the documents near each unit.
std::vector<float> cluster_shares(std::span<const Index> clusters, std::size_t cluster_count,
                                  std::span<const Index> units, const Neighbourhood& neighbourhood);

}  // namespace lexatlas
