#pragma once

#include "compute/ops/feature_ops.hpp"
#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {

std::unique_ptr<FeatureOps> make_feature_ops(Gpu& gpu);

}  // namespace lexatlas::opencl
