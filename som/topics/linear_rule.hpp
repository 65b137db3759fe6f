#pragma once

#include "compute/ops/rows.hpp"

namespace lexatlas {

/// Gives a document the cluster with the highest linear score, the same way on every machine.
class LinearRule {
public:
    /// `weights` has a column for each cluster, and a row for each of so many terms, then for each
    /// dense feature if there are any, and last for the biases.
    LinearRule(SparseMatrix weights, std::size_t terms);

    [[nodiscard]] const SparseMatrix& weights() const { return weights_; }
    [[nodiscard]] std::size_t terms() const { return terms_; }
    [[nodiscard]] std::size_t dense_features() const { return dense_.rows(); }

    /// `no_index` for a document whose last block is blank. The words may be left out.
    [[nodiscard]] std::vector<Index> judge(const Features& documents) const;

private:
    SparseMatrix weights_;
    std::size_t terms_;
    DenseMatrix dense_;  ///< The dense features' rows, padded.
};

}  // namespace lexatlas
