#pragma once

#include "compute/ops/dense_ops.hpp"

namespace lexatlas {

/// a = l l', for a positive definite matrix on a device. For any other, results are NaN.
class Cholesky {
public:
    /// Works in place, from the lower triangle.
    Cholesky(DoubleMatrix a, DenseOps& ops);

    /// x = x inverse(l')
    void whiten(const DoubleView& x) const;
    /// x = x inverse(a)
    void solve(const DoubleView& x) const;
    /// The same for rows on the host, one after another.
    [[nodiscard]] std::vector<double> solve(std::span<const double> rows) const;
    [[nodiscard]] std::vector<double> inverse_diagonal() const;

private:
    DoubleMatrix l_;
    DenseOps* ops_;
};

}  // namespace lexatlas
