#pragma once

#include "gpu/cuda/halves.cuh"

// A warp holds an 8 x 8 matrix in one pair a lane: lane 4 g + t has columns 2 t and 2 t + 1 of row
// g. A matrix of 16 rows is two of these. All 32 lanes must make these calls together.

namespace lexatlas::cuda {

/// sums += a b', where a is 16 x 8 and b is 8 x 8.
__device__ inline void add_product(HalfPair a_upper, HalfPair a_lower, HalfPair b, float2& upper,
                                   float2& lower) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(upper.x), "+f"(upper.y), "+f"(lower.x), "+f"(lower.y)
        : "r"(a_upper), "r"(a_lower), "r"(b));
}

__device__ inline HalfPair transposed(HalfPair matrix) {
    HalfPair result = 0;  // NOLINT(misc-const-correctness): the instruction writes it.
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(result) : "r"(matrix));
    return result;
}

}  // namespace lexatlas::cuda
