#pragma once

#include "compute/ops/device.hpp"
#include "compute/schedule/work.hpp"
#include "som/map/learner.hpp"
#include "som/topics/cluster_rule.hpp"

// Finding clusters, in two ways: one for words and one for coordinates.

namespace lexatlas {

struct ClusterPlan {
    std::size_t clusters = 1;
    /// Whether the data decide how many there are. Words do so freely; for coordinates, and for
    /// very few documents, those of `clusters` that differ only by chance are joined.
    bool free_count = false;
    Distance distance = Distance::cosine;
    std::uint64_t seed = 1;
    /// For k-means: partitions to start from, in place of random ones.
    std::vector<std::vector<Index>> starts{};

    /// Whether `natural_topics` gives their number. Its runs cannot be compared on few documents.
    [[nodiscard]] bool is_natural(std::size_t documents) const {
        return free_count && documents >= 64;
    }
};

/// The makings of a `ClusterRule`: centroids, or else the other two.
struct FoundClusters {
    std::vector<float> term_weights{};
    SparseMatrix sums{};
    SparseCodebook centroids{};

    void serialize(auto& archive) { archive(term_weights, sums, centroids); }
};

/// For vectors of length 1 with few entries, all positive: the information bottleneck, annealed
/// from several random starts, and then repeated with more weight on the terms that told the
/// clusters apart.
FoundClusters find_topics(const Rows& vectors, const ClusterPlan& plan, Device& device);
ClusterRule rule_of_topics(FoundClusters found, const DeviceRows::Shape& vectors,
                           const ClusterPlan& plan);
Work topics_work(const DeviceRows::Shape& vectors, const ClusterPlan& plan);
/// A prior for `Partitions` with these sums. It is somewhat below the information that the clusters
/// give for each bit of their entropy, above which one of them would swallow the rest.
float size_prior(const SparseMatrix& sums);

/// For any other vectors: k-means from several starts.
FoundClusters find_centroids(const Rows& vectors, const ClusterPlan& plan, Device& device);
/// Of so many sweeps, or else of all those starts.
Work centroids_work(const DeviceRows::Shape& vectors, std::size_t clusters,
                    std::optional<std::size_t> sweeps = {});

/// k-means is a map whose units have no neighbours.
Neighbourhood alone(std::size_t clusters);
/// Lloyd's iteration, for at most so many sweeps. Returns the sum of the documents' nearness to
/// their centroids.
double settle(Learner& learner, std::size_t clusters, std::vector<Index>& members,
              std::size_t sweeps);

/// Joins the clusters that are far more alike than any others, and renumbers `members`. Returns
/// how many are left. `topics` compares them as distributions, and otherwise by their means.
std::size_t join_alike(const Matrix& vectors, std::size_t clusters, bool topics,
                       std::vector<Index>& members);

}  // namespace lexatlas
