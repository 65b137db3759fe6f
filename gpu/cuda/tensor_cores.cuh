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

/// The same with 16 columns in a and b. The words of a are its upper and lower left quarters, and
/// then the right ones; `sums` has the upper pair first.
__device__ inline void add_product(const uint4& a, HalfPair b_left, HalfPair b_right,
                                   float4& sums) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b_left), "r"(b_right));
#else
    float2 upper = make_float2(sums.x, sums.y);
    float2 lower = make_float2(sums.z, sums.w);
    add_product(a.x, a.y, b_left, upper, lower);
    add_product(a.z, a.w, b_right, upper, lower);
    sums = make_float4(upper.x, upper.y, lower.x, lower.y);
#endif
}

__device__ inline HalfPair transposed(HalfPair matrix) {
    HalfPair result = 0;  // NOLINT(misc-const-correctness): the instruction writes it.
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(result) : "r"(matrix));
    return result;
}

}  // namespace lexatlas::cuda
