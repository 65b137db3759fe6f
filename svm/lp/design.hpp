#pragma once

#include "compute/ops/dense_ops.hpp"
#include "compute/ops/device.hpp"

namespace lexatlas {

/// The matrix X of a linear program. Dense rows are multiplied on the device. Sparse ones have too
/// few entries for that to pay, and only their Gram matrix is made there.
class Design {
public:
    Design(const Rows& rows, Device& device);

    [[nodiscard]] std::size_t rows() const { return host_.rows(); }
    [[nodiscard]] std::size_t width() const { return host_.width(); }

    /// X weights
    [[nodiscard]] std::vector<double> times(std::span<const double> weights) const;
    /// X' factors
    [[nodiscard]] std::vector<double> sum_of_rows(std::span<const double> factors) const;
    /// c += X' diag(weights) X
    void add_gram(std::span<const double> weights, const DoubleView& c) const {
        ops_.add_gram(held_, weights, c);
    }

private:
    [[nodiscard]] std::vector<double> on_device(std::span<const double> row,
                                                const DoubleView& matrix) const;

    const Matrix& host_;
    Rows held_;
    DenseOps& ops_;
    DoubleMatrix dense_;
};

}  // namespace lexatlas
