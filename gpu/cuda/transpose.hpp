#pragma once

#include "gpu/cuda/matrix.hpp"

namespace lexatlas::cuda {

/// By cuSPARSE. Each new row is in ascending order.
Matrix transpose(Gpu& gpu, const Matrix& matrix);

}  // namespace lexatlas::cuda
