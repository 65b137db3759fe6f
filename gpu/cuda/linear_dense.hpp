#pragma once

#include "gpu/common/linear.hpp"
#include "gpu/cuda/libraries.hpp"

namespace lexatlas::cuda {

/// By cuBLASLt, on the rows as they are. Null if the task has no dense features.
std::unique_ptr<DenseFeatures> dense_features_of(Gpu& gpu, Libraries& libraries,
                                                 const LinearTask& task);

}  // namespace lexatlas::cuda
