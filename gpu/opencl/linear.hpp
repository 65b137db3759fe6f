#pragma once

#include "compute/ops/linear_ops.hpp"
#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {

/// By the method of gpu/common/linear_descent.hpp.
LinearFit fit_linear(Gpu& gpu, const LinearTask& task);

}  // namespace lexatlas::opencl
