#pragma once

#include "gpu/cuda/matrix.hpp"

namespace lexatlas::cuda {

/// By a stable sort on the columns. Each new row is in ascending order.
Matrix transpose(Gpu& gpu, const Matrix& matrix);

}  // namespace lexatlas::cuda
