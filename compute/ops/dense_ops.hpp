#pragma once

#include <memory>
#include <span>
#include <vector>

#include "compute/ops/dense_view.hpp"
#include "compute/ops/rows.hpp"

namespace lexatlas {

/// A whole row-major matrix, and its memory.
struct DoubleMatrix : DoubleView {
    std::shared_ptr<void> memory{};
};

/// The pieces of Cholesky's method, in double precision. Each sum has a fixed order.
class DenseOps {
public:
    static constexpr std::size_t tile = 64;

    virtual ~DenseOps() = default;

    /// Of `values`, or of zeros if there are none.
    virtual DoubleMatrix make(std::size_t rows, std::size_t columns,
                              std::span<const double> values) = 0;
    virtual std::vector<double> read(const DoubleMatrix& matrix) = 0;

    /// c += factor * a b'. With `lower`, what lies above c's diagonal may be left as it is.
    virtual void add_products(double factor, const DoubleView& a, const DoubleView& b,
                              const DoubleView& c, bool lower) = 0;
    /// The lower triangle of c += x' diag(weights) x.
    virtual void add_gram(const Rows& x, std::span<const double> weights, const DoubleView& c) = 0;
    /// a_ii = a_ii * factor + values_i
    virtual void change_diagonal(const DoubleView& a, double factor,
                                 std::span<const double> values) = 0;
    /// Replaces the lower triangle of up to a tile by l, where a = l l'. It is NaN if there is
    /// none.
    virtual void factor_tile(const DoubleView& a) = 0;
    /// x = x inverse(l'), for the lower triangle of up to a tile.
    virtual void solve_tile(const DoubleView& l, const DoubleView& x) = 0;
    virtual std::vector<double> row_squares(const DoubleView& a) = 0;
};

}  // namespace lexatlas
