#pragma once

#include <optional>

#include "compute/cpu/partitions.hpp"
#include "compute/cpu/placement.hpp"
#include "core/model_file.hpp"
#include "som/options.hpp"

namespace lexatlas {

/// Per item: its place when the largest come first.
std::vector<Index> ranks_by_size(std::span<const std::size_t> sizes);

/// Tells any document's cluster, the same way on every machine.
class ClusterRule {
public:
    /// By the information bottleneck, on vectors weighed by `term_weights`. `sums` is terms x
    /// clusters.
    ClusterRule(std::vector<float> term_weights, SparseMatrix sums);
    /// By the nearest centroid.
    ClusterRule(std::shared_ptr<const SparseCodebook> centroids, Distance distance);

    static ClusterRule load(const ModelReader& model, Distance distance);
    void save(ModelWriter& model) const;

    [[nodiscard]] std::size_t clusters() const { return numbers_.size(); }
    [[nodiscard]] std::size_t terms() const;
    /// `no_index` for an empty row.
    [[nodiscard]] std::vector<Index> judge(const Matrix& vectors) const;

    /// Numbers the clusters by `sizes`, largest first, and updates `judged`.
    void number_by_size(std::span<const std::size_t> sizes, std::vector<Index>& judged);

private:
    std::vector<float> term_weights_;
    SparseMatrix sums_;
    std::optional<cpu::ClusterSums> by_sums_;
    std::optional<cpu::UnitIndex> by_centroids_;
    std::vector<float> offsets_;
    /// Clusters keep the order in which they were found, since ties depend on it. This is the
    /// number that users see for each.
    std::vector<Index> numbers_;
};

}  // namespace lexatlas
