#pragma once

#include <algorithm>
#include <bit>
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

/// Dense algebra in double precision. Square matrices are row-major, and only their lower triangles
/// count. Each sum has a fixed order.
class DenseOps {
public:
    /// A product of so many rows is made in strips of this many columns. On the CPU, its bits are
    /// the same whichever of them are made together.
    static std::size_t strip(std::size_t rows) {
        return std::bit_ceil(std::clamp<std::size_t>(rows, 4, 128));
    }

    virtual ~DenseOps() = default;

    /// Of `values`, or of zeros if there are none.
    virtual DoubleMatrix make(std::size_t rows, std::size_t columns,
                              std::span<const double> values) = 0;
    virtual std::vector<double> read(const DoubleMatrix& matrix) = 0;

    virtual void multiply(const DenseProduct<double>& product) = 0;
    /// c += a a'
    virtual void add_square(const DoubleView& a, const DoubleView& c) = 0;
    /// c += x' diag(weights) x
    virtual void add_gram(const Rows& x, std::span<const double> weights, const DoubleView& c) = 0;
    /// a_ii = a_ii * factor + values_i
    virtual void change_diagonal(const DoubleView& a, double factor,
                                 std::span<const double> values) = 0;
    /// Replaces a by l, where a = l l'. False if there is none.
    virtual bool factor(const DoubleView& a) = 0;
    /// x = x inverse(l), or x inverse(l').
    virtual void divide(const DoubleView& x, const DoubleView& l, bool transpose) = 0;
    virtual std::vector<double> row_squares(const DoubleView& a) = 0;
};

}  // namespace lexatlas
