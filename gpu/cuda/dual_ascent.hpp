#pragma once

#include <optional>

#include "compute/ops/linear_ops.hpp"
#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {

/// Whether this method beats that of gpu/common/linear.hpp on a task, or that one lacks the memory.
bool suits_dual_ascent(Runtime& gpu, const LinearTask& task);

/// For sparse rows, however many. Nothing, if they are too few or too much alike.
std::optional<LinearFit> fit_by_dual_ascent(Runtime& gpu, const LinearTask& task);

}  // namespace lexatlas::cuda
