#pragma once

#include "compute/ops/map_ops.hpp"
#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {

std::unique_ptr<Partitions> make_partitions(Gpu& gpu, const Rows& shares, std::size_t clusters,
                                            std::span<const std::vector<Index>> starts);

}  // namespace lexatlas::cuda
