#pragma once

#include "compute/ops/kernel_ops.hpp"
#include "gpu/opencl/dense.hpp"

namespace lexatlas::opencl {

/// `dense` holds the views that a table is asked to write to.
std::unique_ptr<KernelOps> make_kernel_ops(Gpu& gpu, const DenseMemory& dense);

}  // namespace lexatlas::opencl
