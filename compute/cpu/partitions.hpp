#pragma once

#include "compute/map_ops.hpp"

namespace lexatlas::cpu {

std::unique_ptr<Partitions> make_partitions(const Rows& shares, std::size_t clusters,
                                            std::span<const std::vector<Index>> starts);

/// The sums s_tc and sizes n_c of one partition, in fixed point, which judge documents by the gain
/// that `Partitions` describes. Its verdicts are the same on every processor.
class ClusterSums {
public:
    /// `totals` holds each term's sum over all clusters. The sums start at zero.
    ClusterSums(std::span<const float> totals, std::size_t clusters);
    /// From finished sums, terms x clusters.
    ClusterSums(const SparseMatrix& sums, std::span<const Index> sizes);

    /// Adds a document to a cluster, or with `sign` -1 takes it out.
    void add(const SparseRow& shares, Index cluster, int sign);
    /// The best cluster for a document that is now in `own`, which may be `no_index`.
    [[nodiscard]] Index best_cluster(const SparseRow& shares, Index own,
                                     std::vector<float>& scratch) const;
    [[nodiscard]] Buffer<float> sums() const;

private:
    std::size_t stride_;
    std::vector<float> scales_;
    Buffer<std::int32_t> sums_;
    std::vector<Index> sizes_;
    std::vector<float> size_costs_;  ///< log2(n_c + 1/2)
};

}  // namespace lexatlas::cpu
