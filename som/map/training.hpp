#pragma once

#include <span>
#include <vector>

#include "compute/context.hpp"
#include "features/shared_rows.hpp"
#include "som/map/grid.hpp"
#include "som/topics/tree.hpp"

namespace lexatlas {

struct MapPlan {
    Grid grid{};
    Distance distance = Distance::cosine;
    std::size_t epochs = 20;
    double cohesion = 0;
    std::uint64_t seed = 1;
    /// Per document: a cluster, to whose units it is drawn so that clusters become regions.
    std::span<const Index> clusters{};
    /// Its leaves are the clusters.
    TopicTree tree{};
    /// Whether the last epochs keep each cluster's documents within one region.
    bool gather = false;
    /// For a map that goes on from an earlier one: each document's unit,
    std::span<const Index> start{};
    /// and perhaps each unit's cluster, to which the regions are then held.
    std::span<const Index> owners{};
};

struct TrainedMap {
    std::shared_ptr<const SparseCodebook> codebook{};
    /// Clusters x units: the `Attraction::bonus` to place documents with.
    std::vector<float> bonus{};
};

/// Batch self-organizing map (Kohonen 2013). The last epoch's search is left to whoever places the
/// documents on the result.
TrainedMap train_map(const SharedRows& documents, const MapPlan& plan, Context& context);

/// Whether the device has room to keep the documents while it learns.
bool can_hold(const DeviceRows::Shape& documents, const MapPlan& plan, const Device& device);
Work map_work(const DeviceRows::Shape& documents, const MapPlan& plan);

/// Clusters x units: the share of each cluster among the documents near each unit.
std::vector<float> cluster_shares(std::span<const Index> clusters, std::size_t cluster_count,
                                  std::span<const Index> units, const Neighbourhood& neighbourhood);

}  // namespace lexatlas
