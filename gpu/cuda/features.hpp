#pragma once

#include "compute/ops/feature_ops.hpp"
#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {

std::unique_ptr<TermCounter> make_counter(Gpu& gpu);
Rows weigh(Gpu& gpu, const Rows& counts, const Weighting& weighting);

}  // namespace lexatlas::cuda
