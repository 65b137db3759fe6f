#pragma once

#include <optional>

#include "compute/cpu/partitions.hpp"
#include "compute/cpu/placement.hpp"
#include "core/model_file.hpp"
#include "som/options.hpp"
#include "som/topics/linear_rule.hpp"

namespace lexatlas {

/// Per item: its place when the largest come first.
std::vector<Index> ranks_by_size(std::span<const std::size_t> sizes);

/// Tells any document's cluster, the same way on every machine.
class ClusterRule {
public:
    /// By the information bottleneck, on vectors weighed by `term_weights`. `sums` is terms x
    /// clusters, and `prior` is that of `Partitions`.
    ClusterRule(std::vector<float> term_weights, SparseMatrix sums, float prior = 0);
    /// By the nearest centroid.
    ClusterRule(std::shared_ptr<const SparseCodebook> centroids, Distance distance);
    explicit ClusterRule(LinearRule scores);

    static ClusterRule load(const ModelReader& model, Distance distance);
    void save(ModelWriter& model) const;

    /// With those that are gone, to which it gives no document.
    [[nodiscard]] std::size_t clusters() const { return numbers_.size() + gone_; }
    [[nodiscard]] bool is_by_centroids() const { return by_centroids_.has_value(); }
    /// Only a rule by the information bottleneck has one.
    [[nodiscard]] std::optional<float> prior() const {
        return by_sums_ ? std::optional(prior_) : std::nullopt;
    }
    [[nodiscard]] std::size_t terms() const;
    /// How many dense features it wants beside the terms.
    [[nodiscard]] std::size_t meaning_columns() const {
        return by_scores_ ? by_scores_->dense_features() : 0;
    }
    /// `no_index` for an empty row.
    [[nodiscard]] std::vector<Index> judge(const Features& documents) const;

    /// Numbers the clusters by `sizes`, largest first, and updates `judged`.
    void number_by_size(std::span<const std::size_t> sizes, std::vector<Index>& judged);
    /// Gives the clusters these numbers, out of so many.
    void renumber(std::vector<Index> numbers, std::size_t count);
    /// Takes so much off each cluster's gain or nearness. It is not for linear scores.
    void handicap(std::span<const float> handicaps);

    /// Whether a row may be one that it was made from: some cluster has enough of all its terms.
    /// Only sums can tell, so other rules say yes.
    [[nodiscard]] bool may_hold(const SparseRow& row) const;

private:
    [[nodiscard]] std::vector<Index> judge_by_sums(const Matrix& vectors) const;

    std::vector<float> term_weights_;
    SparseMatrix sums_;
    float prior_ = 0;
    std::optional<cpu::ClusterSums> by_sums_;
    std::optional<cpu::UnitIndex> by_centroids_;
    std::optional<LinearRule> by_scores_;
    std::vector<float> offsets_;  ///< Per cluster. Sums may have none.
    std::vector<float> handicaps_;
    std::size_t gone_ = 0;
    /// Clusters keep the order in which they were found, since ties depend on it. This is the
    /// number that users see for each.
    std::vector<Index> numbers_;
};

}  // namespace lexatlas
