#pragma once

#include "compute/ops/neighbour_ops.hpp"
#include "gpu/cuda/libraries.hpp"

namespace lexatlas::cuda {

std::unique_ptr<NeighbourOps> make_neighbour_ops(Gpu& gpu, Libraries& libraries);

}  // namespace lexatlas::cuda
