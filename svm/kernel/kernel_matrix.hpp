#pragma once

#include "compute/ops/dense_ops.hpp"
#include "compute/ops/device.hpp"

namespace lexatlas {

/// K(rows, columns) on a device, made a few lines at a time and never held whole.
class KernelMatrix {
public:
    /// It takes a small part of the device's free memory. Blocks will have `block_rows` rows.
    KernelMatrix(const Kernel& kernel, const Rows& rows, const Rows& columns,
                 std::size_t block_rows, Device& device);

    /// block K', where `block` has rows as long as K's, one after another.
    std::vector<double> multiply(std::span<const double> block);
    /// Writes some rows.
    void evaluate(std::span<const Index> rows, const DoubleView& values);

    [[nodiscard]] std::size_t rows() const { return spec_.rows->shape().rows; }

private:
    Kernel kernel_;
    Device& device_;
    TableSpec spec_;
    KernelOps::Product fused_;
    std::unique_ptr<KernelTable> table_;  ///< Made on first use,
    DoubleMatrix lines_;                  ///< as is this.
};

}  // namespace lexatlas
