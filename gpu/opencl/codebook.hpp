#pragma once

#include "compute/ops/map_ops.hpp"
#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {

std::unique_ptr<Codebook> make_codebook(Gpu& gpu, const Rows& documents, std::size_t units);

}  // namespace lexatlas::opencl
