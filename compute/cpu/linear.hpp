#pragma once

#include "compute/ops/linear_ops.hpp"

namespace lexatlas::cpu {

/// Dual coordinate descent (Hsieh et al. 2008), on sixteen columns at a time, one SIMD lane each.
LinearFit fit_linear(const LinearTask& task, std::size_t memory);

}  // namespace lexatlas::cpu
