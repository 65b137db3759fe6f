#pragma once

#include <cstdint>

#include "gpu/cuda/gpu.hpp"

// CUB's device-wide algorithms, compiled once.

namespace lexatlas::cuda {

/// Stable, by the lowest `bits` bits of the keys.
void sort_by_key(Runtime& gpu, Array<std::uint64_t>& keys, Array<Index>& values, unsigned bits);

/// Replaces each number by the sum of those before it.
void exclusive_sum(Gpu& gpu, const Array<std::uint64_t>& numbers);

}  // namespace lexatlas::cuda
