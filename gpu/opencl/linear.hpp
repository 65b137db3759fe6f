#pragma once

#include "compute/linear_ops.hpp"
#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {

/// Preconditioned nonlinear conjugate gradients on the primal, for up to 128 columns at a time.
LinearFit fit_linear(Gpu& gpu, const LinearTask& task);

}  // namespace lexatlas::opencl
