#pragma once

#include "compute/ops/neighbour_ops.hpp"

// The inner loops of neighbour searches. Like those of simd.hpp, each is chosen at run time.

namespace lexatlas::simd {

/// The first place from `first` on whose score is above `bar`, or the end.
std::size_t find_above(std::span<const float> scores, std::size_t first, float bar);

/// As `NeighbourOps::sketch` describes it.
Sketch sketch_of(const SparseRow& row, const float* noise);

struct ClosePair {
    Index first;
    Index second;
    Index distance;  ///< The bits in which their sketches differ.
};

/// Compares each of the first `count` sketches with the `window` that follow it.
std::vector<ClosePair> close_pairs(std::span<const Sketch> sketches, std::size_t count,
                                   std::size_t window, Index most_distance);

}  // namespace lexatlas::simd
