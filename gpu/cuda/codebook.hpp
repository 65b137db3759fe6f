#pragma once

#include "compute/ops/map_ops.hpp"
#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {

std::unique_ptr<Codebook> make_codebook(Gpu& gpu, const Rows& documents, std::size_t units);

}  // namespace lexatlas::cuda
