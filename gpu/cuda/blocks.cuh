#pragma once

#include <algorithm>
#include <array>

#include "gpu/cuda/launch.cuh"

// Passes over dense row-major blocks whose width is a power of two, up to a thread block's.

namespace lexatlas::cuda {

struct Cell {
    std::size_t at;  ///< row * width + column
    std::size_t row;
    unsigned column;
};

/// One thread per cell. Bound by memory.
template <class Visit>
__global__ void visit_cells(std::size_t count, unsigned width, Visit visit) {
    const std::size_t at = thread_number();
    if (at < count)
        visit(Cell{.at = at,
                   .row = at >> (__ffs(static_cast<int>(width)) - 1),
                   .column = threadIdx.x & (width - 1)});
}

template <class Visit>
void for_each_cell(std::size_t rows, std::size_t width, const Visit& visit) {
    launch(visit_cells<Visit>, thread_per(rows * width), rows * width, static_cast<unsigned>(width),
           visit);
}

/// A thread keeps to one column, and a block then adds up its threads. Bound by memory.
template <int Count, class Visit>
__global__ void __launch_bounds__(block_threads)
    sum_cells(std::size_t count, unsigned width, Visit visit, double* partial) {
    __shared__ double shared[block_threads];
    double sums[Count] = {};
    const unsigned column = threadIdx.x & (width - 1);
    const int shift = __ffs(static_cast<int>(width)) - 1;
    for (std::size_t at = thread_number(); at < count; at += std::size_t{gridDim.x} * block_threads)
        visit(Cell{.at = at, .row = at >> shift, .column = column}, sums);
    for (int k = 0; k < Count; ++k) {
        __syncthreads();
        shared[threadIdx.x] = sums[k];
        __syncthreads();
        if (threadIdx.x >= width) continue;
        for (unsigned other = threadIdx.x + width; other < block_threads; other += width)
            sums[k] += shared[other];
        partial[(std::size_t{column} * Count + k) * gridDim.x + blockIdx.x] = sums[k];
    }
}

/// One warp per sum.
template <int Count>
__global__ void sum_blocks(const double* partial, std::size_t width, std::size_t blocks,
                           double* sums) {
    if (warp_number() >= width * Count) return;
    double sum = 0;
    for (std::size_t block = lane_number(); block < blocks; block += warp_size)
        sum += partial[warp_number() * blocks + block];
    sum = warp_sum(sum);
    if (lane_number() == 0) sums[warp_number()] = sum;
}

/// Calls `visit(cell, sums)` for each cell, and returns each column's `Count` sums. The order of
/// the additions depends only on the sizes.
template <int Count, class Visit>
std::vector<std::array<double, Count>> column_sums(Gpu& gpu, std::size_t rows, std::size_t width,
                                                   const Visit& visit) {
    const std::size_t blocks =
        std::clamp<std::size_t>(rows * width / (std::size_t{4} * block_threads), 1, 2048);
    const Array<double> partial(gpu, blocks * width * Count);
    const Array<std::array<double, Count>> sums(gpu, width);
    launch(sum_cells<Count, Visit>, {.blocks = dim3(blocks)}, rows * width,
           static_cast<unsigned>(width), visit, partial.data());
    launch(sum_blocks<Count>, warp_per(width * Count), partial.data(), width, blocks,
           reinterpret_cast<double*>(sums.data()));
    return sums.template download<std::vector<std::array<double, Count>>>();
}

}  // namespace lexatlas::cuda
