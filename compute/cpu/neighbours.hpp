#pragma once

#include "compute/ops/neighbour_ops.hpp"

namespace lexatlas::cpu {

std::unique_ptr<NeighbourOps> make_neighbour_ops();

}  // namespace lexatlas::cpu
