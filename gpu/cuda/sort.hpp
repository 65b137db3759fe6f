#pragma once

#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {

/// Stable, by the lowest `bits` bits of the keys.
void sort_by_key(Runtime& gpu, Array<std::uint64_t>& keys, Array<Index>& values, unsigned bits);

}  // namespace lexatlas::cuda
