#pragma once

#include <cuda_fp16.h>

#include "gpu/cuda/libraries/interface.hpp"

// Halves in registers: two in a word, of which the first is the lower.

namespace lexatlas::cuda {

using HalfPair = std::uint32_t;

__device__ inline HalfPair pair_of(float first, float second) {
    const __half2_raw pair = __floats2half2_rn(first, second);
    return HalfPair{pair.y} << 16 | pair.x;
}

__device__ inline float first_of(HalfPair pair) {
    return __half2float(__ushort_as_half(pair & 0xFFFFU));
}

__device__ inline float second_of(HalfPair pair) {
    return __half2float(__ushort_as_half(pair >> 16));
}

/// What a thread moves with one instruction.
struct alignas(16) Octet {
    static constexpr unsigned size = 8;
    static constexpr unsigned pairs = 4;

    HalfPair pair[pairs];  // NOLINT(modernize-avoid-c-arrays): std::array is the host's.
};

__device__ inline Octet load_octet(const Half* source) {
    const uint4 words = *reinterpret_cast<const uint4*>(source);
    return {{words.x, words.y, words.z, words.w}};
}

__device__ inline void store_octet(const Octet& octet, Half* target) {
    *reinterpret_cast<uint4*>(target) =
        make_uint4(octet.pair[0], octet.pair[1], octet.pair[2], octet.pair[3]);
}

}  // namespace lexatlas::cuda
