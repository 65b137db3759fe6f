#pragma once

#include "compute/ops/kernel_ops.hpp"
#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {

KernelLimits kernel_limits(const Gpu& gpu);
std::unique_ptr<KernelTable> make_table(Gpu& gpu, const TableSpec& spec);

}  // namespace lexatlas::cuda
