#pragma once

#include "compute/ops/dense_ops.hpp"

namespace lexatlas::cpu {

std::unique_ptr<DenseOps> make_dense_ops();

}  // namespace lexatlas::cpu
