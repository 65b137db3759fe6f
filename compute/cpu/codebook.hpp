#pragma once

#include "compute/ops/map_ops.hpp"

namespace lexatlas::cpu {

std::unique_ptr<Codebook> make_codebook(const Rows& documents, std::size_t units);

}  // namespace lexatlas::cpu
