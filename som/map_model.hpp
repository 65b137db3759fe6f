#pragma once

#include "compute/ops/device.hpp"
#include "som/map/training.hpp"
#include "som/topics/cluster_rule.hpp"
#include "som/topics/tree.hpp"

namespace lexatlas {

/// Where a document lies on a map. All is `no_index` for one with no term.
struct Placement {
    Index cluster = no_index;
    /// Which of its cluster's parts on the next level it is in, counted from 0, largest first.
    Index subcluster = no_index;
    Index leaf = no_index;
    Index unit = no_index;
    Index second_unit = no_index;
    /// The cosine to its unit; under Euclidean distance d, 1 - d^2 / 2 and at least -1.
    float fit = 0;
    /// It fits far worse than the collection's documents do.
    bool outlier = false;

    [[nodiscard]] bool placed() const { return unit != no_index; }
    bool operator==(const Placement&) const = default;
    void serialize(auto& archive) {
        archive(cluster, subcluster, leaf, unit, second_unit, fit, outlier);
    }
};

using Placements = std::vector<Placement>;

/// What a later map keeps of the levels below a map's clusters. Without such levels, its tree has
/// no clusters.
struct Heritage {
    TopicTree tree{};
    std::vector<std::uint8_t> parts{};  ///< Clusters x units.
};

/// All that is needed to place a document. Its cluster is judged first; its unit is then the
/// nearest one, with a bonus for those of its own cluster; and the two give its leaf.
class MapModel {
public:
    MapModel(const Grid& grid, Distance distance, ClusterRule rule, TopicTree tree, TrainedMap map);

    static MapModel load(const ModelReader& model, Distance distance);
    void save(ModelWriter& model) const;

    /// `clusters` are those that `rule` gives.
    [[nodiscard]] Placements place(const Rows& vectors, std::span<const Index> clusters,
                                   Coordinator& coordinator) const;

    /// Learns the finer levels and what a usual fit is from the placements of the documents that
    /// it was made from, and completes those. Each stands `repeats` times in the collection.
    void complete(Placements& placements, std::span<const std::size_t> repeats, std::uint64_t seed,
                  const Heritage& heritage = {});
    /// Flags the outliers among the documents that it was made from.
    void flag_outliers(Placements& placements, std::span<const std::size_t> repeats) const;
    [[nodiscard]] Heritage heritage() const;

    [[nodiscard]] const Grid& grid() const { return grid_; }
    [[nodiscard]] Distance distance() const { return distance_; }
    [[nodiscard]] const ClusterRule& rule() const { return rule_; }
    [[nodiscard]] const TopicTree& tree() const { return tree_; }
    [[nodiscard]] const SparseCodebook& codebook() const { return *map_.codebook; }
    /// Of the vectors that it places.
    [[nodiscard]] std::size_t width() const { return codebook().weights.rows(); }
    /// Clusters x units: what draws each cluster's documents to its region.
    [[nodiscard]] std::span<const float> bonus() const { return map_.bonus; }
    /// The sub-cluster and the leaf of a cluster's documents on a unit.
    [[nodiscard]] std::pair<Index, Index> part_of(Index cluster, Index unit) const;
    /// The median fit that a new document like the collection's can expect.
    [[nodiscard]] float usual_fit() const { return usual_fit_; }
    /// Whether a batch of documents whose median fit is `fit` is unlike the collection.
    [[nodiscard]] bool is_drift(float fit) const;

private:
    void set_tree(TopicTree tree);
    [[nodiscard]] float fit_if_new(const Placement& placement) const;

    Grid grid_;
    Distance distance_;
    ClusterRule rule_;
    TopicTree tree_;
    TrainedMap map_;
    std::vector<float> offsets_;
    std::vector<std::uint8_t> subclusters_;  ///< Clusters x units: which of its parts.
    /// Per cluster and part: the sub-cluster and the leaf. A tree with no finer level has none.
    std::vector<std::vector<std::pair<Index, Index>>> parts_;
    float usual_fit_ = 0;
    float least_fit_ = -1;  ///< Below it, a document is an outlier.
};

}  // namespace lexatlas
