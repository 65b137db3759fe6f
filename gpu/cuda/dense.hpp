#pragma once

#include "compute/ops/dense_ops.hpp"
#include "compute/ops/kernel_ops.hpp"
#include "gpu/cuda/libraries.hpp"

namespace lexatlas::cuda {

std::unique_ptr<DenseOps> make_dense_ops(Gpu& gpu, Libraries& libraries);

/// For dense rows of a few features, which fit in registers.
KernelOps::Product make_fused_product(Gpu& gpu, const TableSpec& spec, const Kernel& kernel,
                                      std::size_t block_rows);

}  // namespace lexatlas::cuda
