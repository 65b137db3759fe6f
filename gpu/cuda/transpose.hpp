#pragma once

#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {

/// By a stable sort on the columns. Each new row is in ascending order.
DeviceMatrix transpose(Gpu& gpu, const DeviceMatrix& matrix);

}  // namespace lexatlas::cuda
