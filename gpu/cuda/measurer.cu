#include "gpu/common/measurer.hpp"

#include "gpu/cuda/kernel_function.cuh"
#include "gpu/cuda/launch.cuh"

namespace lexatlas::gpu {

using namespace cuda;

namespace {

// ---- A table that is given ----

/// One block per line.
__global__ void copy_rows(MatrixView matrix, FillOrder order) {
    const Index row = order.rows[blockIdx.x];
    float* const line = order.table.line(order.lines[blockIdx.x]);
    for (Index column = threadIdx.x; column < order.width; column += block_threads)
        line[column] = 0;
    __syncthreads();
    const std::uint64_t first = matrix.offsets[row];
    for (auto at = first + threadIdx.x; at < matrix.offsets[row + 1]; at += block_threads)
        line[matrix.column(first, at)] = matrix.values[at];
}

// ---- Dense columns ----

constexpr int rows_together = 16;
constexpr int features_together = 64;

/// One thread per column and 16 rows, which the block stages in shared memory. Bound by arithmetic.
template <Measure Kind>
__global__ void __launch_bounds__(block_threads)
    measure_dense(const float* rows, const float* columns, std::size_t features, FillOrder order) {
    __shared__ __align__(16) float staged[features_together][rows_together];
    const std::size_t first = std::size_t{blockIdx.x} * rows_together;
    const Index column = min(blockIdx.y * block_threads + threadIdx.x, order.width - 1);
    float sums[rows_together] = {};
    for (std::size_t start = 0; start < features; start += features_together) {
        const std::size_t count = min(features - start, std::size_t{features_together});
        __syncthreads();
        for (unsigned at = threadIdx.x; at < count * rows_together; at += block_threads) {
            const Index row = order.rows[min(first + at % rows_together, order.count - 1)];
            staged[at / rows_together][at % rows_together] =
                rows[row * features + start + at / rows_together];
        }
        __syncthreads();
#pragma unroll 4
        for (unsigned feature = 0; feature < count; ++feature) {
            const float value = columns[(start + feature) * order.width + column];
#pragma unroll
            for (int k = 0; k < rows_together; ++k) {
                const float other = staged[feature][k];
                sums[k] += Kind == Measure::dot ? value * other : (value - other) * (value - other);
            }
        }
    }
    if (blockIdx.y * block_threads + threadIdx.x >= order.width) return;
#pragma unroll
    for (int k = 0; k < rows_together; ++k) {
        if (first + k < order.count) order.table.line(order.lines[first + k])[column] = sums[k];
    }
}

// ---- An inverted index of the columns ----

/// The columns whose cosines one block sums in shared memory.
constexpr Index band_columns = 8192;

/// One warp per row.
__global__ void find_lengths(MatrixView matrix, float* lengths) {
    const std::size_t row = warp_number();
    if (row >= matrix.rows) return;
    double square = 0;
    for (auto at = matrix.offsets[row] + lane_number(); at < matrix.offsets[row + 1];
         at += warp_size)
        square += double{matrix.values[at]} * matrix.values[at];
    square = warp_sum(square);
    if (lane_number() == 0) lengths[row] = static_cast<float>(sqrt(square));
}

/// One thread per posting.
__global__ void scale_postings(const Index* columns, const float* lengths, std::size_t count,
                               float* values) {
    const std::size_t at = thread_number();
    if (at < count) values[at] = root_scaled(values[at], lengths[columns[at]]);
}

/// One thread per term and band, and one more per term: where the band's postings start.
__global__ void find_bands(MatrixView postings, std::size_t bands, Index* starts) {
    const std::size_t term = thread_number() / (bands + 1);
    if (term >= postings.rows) return;
    const std::uint64_t first = postings.offsets[term];
    starts[thread_number()] =
        first + count_below<Index>(postings.columns + first, postings.offsets[term + 1] - first,
                                   thread_number() % (bands + 1) * band_columns);
}

struct InvertedIndex {
    MatrixView postings;
    const Index* band_starts;
    const float* lengths;
};

/// One term of the row, and its postings in the block's band.
struct Stretch {
    Index first;
    Index last;
    float factor;
};

__device__ void scatter(const InvertedIndex& index, const Stretch& stretch, unsigned offset,
                        unsigned step, int* cosines) {
#pragma unroll 4
    for (Index at = stretch.first + offset; at < stretch.last; at += step) {
        atomicAdd(&cosines[__ldg(index.postings.columns + at) % band_columns],
                  nearest_integer(stretch.factor * __ldg(index.postings.values + at)));
    }
}

/// One block per row and band of columns. The whole block walks a long list of postings, and one
/// warp a short one. Bound by shared-memory atomics on long documents, and by writing the line on
/// short ones.
__global__ void __launch_bounds__(block_threads)
    measure_postings(MatrixView rows, const float* lengths, InvertedIndex index, Measure measure,
                     FillOrder order) {
    __shared__ int cosines[band_columns];
    __shared__ Stretch stretches[block_threads];
    const Index row = order.rows[blockIdx.x];
    const float length = lengths[row];
    const Index first_column = blockIdx.y * band_columns;
    const Index width = min(order.width - first_column, band_columns);
    for (Index c = threadIdx.x; c < width; c += block_threads) cosines[c] = 0;

    const std::uint64_t last = rows.offsets[row + 1];
    for (std::uint64_t start = rows.offsets[row]; start < last; start += block_threads) {
        const auto count = static_cast<unsigned>(min(last - start, std::uint64_t{block_threads}));
        if (threadIdx.x < count) {
            const std::size_t term = rows.columns[start + threadIdx.x];
            const Index* bounds = index.band_starts + term * (gridDim.y + 1) + blockIdx.y;
            stretches[threadIdx.x] = {
                .first = bounds[0],
                .last = bounds[1],
                .factor = root_scaled(rows.values[start + threadIdx.x], length)};
        }
        __syncthreads();
        for (unsigned k = 0; k < count; ++k) {
            const Stretch stretch = stretches[k];
            if (stretch.last - stretch.first > 2 * block_threads) {
                scatter(index, stretch, threadIdx.x, block_threads, cosines);
            } else if (k % block_warps == threadIdx.x / warp_size) {
                scatter(index, stretch, lane_number(), warp_size, cosines);
            }
        }
        __syncthreads();
    }

    float* const line = order.table.line(order.lines[blockIdx.x]) + first_column;
#pragma unroll 4
    for (Index c = threadIdx.x; c < width; c += block_threads) {
        const float other = __ldg(index.lengths + first_column + c);
        const float scale = length * other / fixed_one;
        const auto cosine = static_cast<float>(cosines[c]);
        // |x - y|^2 = (|x| - |y|)^2 + 2 |x| |y| (1 - cos)
        line[c] = measure == Measure::dot ? scale * cosine
                                          : (length - other) * (length - other) +
                                                2 * scale * fmaxf(fixed_one - cosine, 0);
    }
}

}  // namespace

void GivenMeasurer::measure(Runtime& gpu, const Array<Index>& rows, const Array<Index>& lines,
                            const Table& table) const {
    launch(gpu, copy_rows, {.blocks = dim3(rows.size())}, *rows_, FillOrder(rows, lines, table));
}

void DenseMeasurer::measure(Runtime& gpu, const Array<Index>& rows, const Array<Index>& lines,
                            const Table& table) const {
    launch(gpu,
           measure_ == Measure::dot ? measure_dense<Measure::dot>
                                    : measure_dense<Measure::squared_distance>,
           {.blocks =
                dim3(divide_up(rows.size(), rows_together), divide_up(table.width, block_threads))},
           rows_->values(), columns_, rows_->width(), FillOrder(rows, lines, table));
}

Array<float> PostingsMeasurer::lengths_of(Runtime& gpu, const DeviceMatrix& matrix) {
    Array<float> lengths(gpu, matrix.rows());
    launch(gpu, find_lengths, warp_per(matrix.rows()), matrix, lengths);
    return lengths;
}

void PostingsMeasurer::finish_index(Runtime& gpu) {
    const Array<float>& values = postings_.values();
    launch(gpu, scale_postings, thread_per(values.size()), postings_.pattern()->columns,
           column_lengths_, values.size(), values);
    const std::size_t bands = divide_up(postings_.width(), band_columns);
    band_starts_ = {gpu, postings_.rows() * (bands + 1)};
    launch(gpu, find_bands, thread_per(band_starts_.size()), postings_, bands, band_starts_);
}

void PostingsMeasurer::measure(Runtime& gpu, const Array<Index>& rows, const Array<Index>& lines,
                               const Table& table) const {
    launch(gpu, measure_postings,
           {.blocks = dim3(rows.size(), divide_up(table.width, band_columns))}, *rows_,
           row_lengths_,
           InvertedIndex{.postings = postings_.view(),
                         .band_starts = band_starts_.data(),
                         .lengths = column_lengths_.data()},
           measure_, FillOrder(rows, lines, table));
}

}  // namespace lexatlas::gpu
