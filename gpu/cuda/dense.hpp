#pragma once

#include "compute/ops/dense_ops.hpp"
#include "compute/ops/kernel_ops.hpp"
#include "gpu/cuda/libraries.hpp"

namespace lexatlas::cuda {

std::unique_ptr<DenseOps> make_dense_ops(Gpu& gpu, Libraries& libraries);

/// For rows of a few features, which fit in registers.
KernelOps::Product make_fused_product(Gpu& gpu, const TableSpec& spec, const Kernel& kernel,
                                      std::size_t block_rows);
/// Its form for the Gaussian kernel on the tensor cores, for up to 128 features.
KernelOps::Product make_split_product(Gpu& gpu, const TableSpec& spec, double gamma);
/// Each entry of the one row of `result` becomes its sum over the rows of `partial`.
void add_up(const Array<double>& partial, const DoubleView& result);

}  // namespace lexatlas::cuda
