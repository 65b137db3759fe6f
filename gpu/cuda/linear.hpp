#pragma once

#include "compute/ops/linear_ops.hpp"
#include "gpu/cuda/sparse_product.hpp"

namespace lexatlas::cuda {

/// A task's rows, extended by a constant 1, and what a solver needs of its labels.
class LinearData {
public:
    LinearData(Gpu& device, const LinearTask& task);

    /// Rows x `width`: y times the cost, and 0 in the columns past those given.
    [[nodiscard]] Array<float> signed_costs(std::span<const LinearColumn> columns,
                                            std::size_t width) const;
    /// The width of a block, for so many columns and with so many blocks of each height in memory.
    [[nodiscard]] std::size_t block_width(std::size_t columns, std::size_t by_rows,
                                          std::size_t by_features) const;

    [[nodiscard]] std::size_t rows() const { return forward.matrix().shape().rows; }
    [[nodiscard]] std::size_t features() const { return forward.matrix().shape().width; }

    Gpu& gpu;
    SparseProduct forward;
    SparseProduct backward;  ///< By the transpose.
    DeviceMatrix classes;
    Array<float> weights;
};

/// By the method of gpu/common/linear_descent.hpp.
LinearFit fit_linear(Gpu& gpu, const LinearTask& task);

}  // namespace lexatlas::cuda
