#pragma once

#include "compute/ops/map_ops.hpp"
#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {

std::unique_ptr<Partitions> make_partitions(Gpu& gpu, const Rows& shares, std::size_t clusters,
                                            std::span<const std::vector<Index>> starts);

}  // namespace lexatlas::opencl
