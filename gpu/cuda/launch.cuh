#pragma once

#include "compute/ops/arithmetic.hpp"
#include "gpu/cuda/gpu.hpp"

// Launching kernels, and what their threads and warps have in common.

namespace lexatlas::cuda {

inline constexpr unsigned warp_size = 32;
inline constexpr unsigned all_lanes = 0xFFFFFFFF;
inline constexpr unsigned block_threads = 256;
inline constexpr unsigned block_warps = block_threads / warp_size;

/// A kernel that needs more than 48 KiB in all must ask; this leaves room for its static part.
inline constexpr std::size_t freely_shared_bytes = std::size_t{40} << 10;

struct Launch {
    dim3 blocks;
    dim3 threads{block_threads};
    std::size_t shared_bytes = 0;
};

inline Launch thread_per(std::size_t items, std::size_t batches = 1) {
    return {.blocks = dim3(divide_up(items, block_threads), batches)};
}

inline Launch warp_per(std::size_t items, std::size_t batches = 1) {
    return {.blocks = dim3(divide_up(items, block_warps), batches)};
}

/// An empty grid does nothing.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Launch& shape, Arguments... arguments) {
    if (shape.blocks.x == 0 || shape.blocks.y == 0 || shape.blocks.z == 0) return;
    if (shape.shared_bytes > freely_shared_bytes) {
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   static_cast<int>(shape.shared_bytes)));
    }
    cudaLaunchConfig_t config{};
    config.gridDim = shape.blocks;
    config.blockDim = shape.threads;
    config.dynamicSmemBytes = shape.shared_bytes;
    check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

/// What a kernel is given for each of these.
template <class T>
T argument(const T& value) {
    return value;
}
template <class T>
T* argument(const Array<T>& array) {
    return array.data();
}
template <std::same_as<DeviceMatrix> T>
MatrixView argument(const T& matrix) {
    return matrix.view();
}

/// On that GPU, and with arrays and matrices as they are.
template <class... Parameters, class... Arguments>
void launch(Runtime& gpu, void (*kernel)(Parameters...), const Launch& shape,
            const Arguments&... arguments) {
    as_cuda(gpu).select();
    launch(kernel, shape, argument(arguments)...);
}

__device__ inline std::size_t thread_number() {
    return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline std::size_t warp_number() {
    return thread_number() / warp_size;
}

__device__ inline unsigned lane_number() {
    return threadIdx.x % warp_size;
}

template <class T>
__device__ T warp_sum(T value) {
    for (int step = warp_size / 2; step > 0; step /= 2) {
        value += __shfl_xor_sync(all_lanes, value, step);
    }
    return value;
}

__device__ inline float4 add_scaled(float factor, float4 more, float4 sum) {
    return make_float4(fmaf(factor, more.x, sum.x), fmaf(factor, more.y, sum.y),
                       fmaf(factor, more.z, sum.z), fmaf(factor, more.w, sum.w));
}

/// Over the lanes that have the same place in teams of `size`, a power of two.
__device__ inline float4 sum_over_teams(float4 sum, unsigned size) {
    for (int step = warp_size / 2; step >= static_cast<int>(size); step /= 2) {
        sum = make_float4(sum.x + __shfl_xor_sync(all_lanes, sum.x, step),
                          sum.y + __shfl_xor_sync(all_lanes, sum.y, step),
                          sum.z + __shfl_xor_sync(all_lanes, sum.z, step),
                          sum.w + __shfl_xor_sync(all_lanes, sum.w, step));
    }
    return sum;
}

/// `exp2f` takes four instructions, for the sake of results that are too small to matter here.
__device__ inline float power_of_two(float exponent) {
    float power = 0;  // NOLINT(misc-const-correctness): the instruction writes it.
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
    return power;
}

/// An unsigned number that is ordered as the float is.
__device__ inline unsigned ordered(float value) {
    const unsigned bits = bits_of(value);
    return (bits >> 31) != 0 ? ~bits : bits | 0x80000000U;
}

__device__ inline unsigned warp_max(unsigned value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(all_lanes, value);
#else
    for (int step = warp_size / 2; step > 0; step /= 2) {
        value = max(value, __shfl_xor_sync(all_lanes, value, step));
    }
    return value;
#endif
}

/// The first lane where `condition` holds.
__device__ inline unsigned first_lane(bool condition) {
    return __ffs(static_cast<int>(__ballot_sync(all_lanes, condition))) - 1;
}

/// Gives every lane the warp's largest key and its index; ties go to the lowest index.
template <class Key>
__device__ void warp_argmax(Key& key, Index& index) {
    for (int step = warp_size / 2; step > 0; step /= 2) {
        const Key other_key = __shfl_xor_sync(all_lanes, key, step);
        const Index other_index = __shfl_xor_sync(all_lanes, index, step);
        if (other_key > key || (other_key == key && other_index < index)) {
            key = other_key;
            index = other_index;
        }
    }
}

/// Where this lane's item goes when a warp packs the kept ones; advances `count` past them all.
template <class Count>
__device__ Count warp_pack(bool kept, Count& count) {
    const unsigned votes = __ballot_sync(all_lanes, kept);
    const Count place = count + __popc(votes & ((1U << lane_number()) - 1));
    count += __popc(votes);
    return place;
}

/// The number of `sorted[0, count)` that are below `value`.
template <class T>
__device__ std::size_t count_below(const T* sorted, std::size_t count, T value) {
    std::size_t low = 0;
    while (low < count) {
        const std::size_t middle = (low + count) / 2;
        if (sorted[middle] < value) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

}  // namespace lexatlas::cuda
