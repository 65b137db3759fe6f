#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "compute/cpu/partitions.hpp"
#include "compute/cpu/placement.hpp"
#include "compute/device.hpp"
#include "core/model_file.hpp"
#include "som/clusters.hpp"

namespace lexatlas {

/// Turns counts into the shares that clusters are judged by.
inline constexpr Weighting share_weighting{.sublinear = false, .norm = Norm::l1};

/// Where documents lie on a map; `no_index` for those with no term.
struct Placements {
    std::vector<Index> clusters{};
    Matches matches{};
};

/// All that is needed to place a document. Its cluster is judged first, by the clusters' term sums
/// or, on a map of given vectors, by their centroids;
/// its unit is then the nearest one, with a bonus for those of its own cluster.
class MapModel {
public:
    MapModel(const Grid& grid, TrainedMap map, Clustering clustering);

    static MapModel load(const ModelReader& model);
    void save(ModelWriter& model) const;

    [[nodiscard]] Placements place(const SparseMatrix& shares, const Rows& vectors,
                                   Device& device) const;
    [[nodiscard]] Work placing_work(std::size_t nonzeros) const;

    /// Numbers the clusters by their sizes in `placements`, largest first, and updates those.
    /// Clusters with no document come last.
    void number_by_size(Placements& placements);

    [[nodiscard]] const Grid& grid() const { return grid_; }
    [[nodiscard]] const SparseCodebook& codebook() const { return *codebook_; }
    [[nodiscard]] std::size_t clusters() const { return sizes_.size(); }
    /// Clusters x terms: the sums of the members' shares, or of their vectors.
    [[nodiscard]] SparseMatrix cluster_sums() const;

private:
    Grid grid_;
    std::shared_ptr<const SparseCodebook> codebook_;
    // These three keep the order in which the clusters were found, since ties depend on it.
    std::vector<float> bonus_;
    SparseMatrix sums_;
    std::vector<Index> sizes_;
    std::vector<Index> numbers_;  ///< Per cluster in that order: the number that users see.
    std::shared_ptr<const SparseCodebook> centroids_;
    cpu::ClusterSums judge_;
    std::optional<cpu::UnitIndex> centroid_judge_;
};

}  // namespace lexatlas
