#include "gpu/cuda/measurer.hpp"

#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/transpose.hpp"

namespace lexatlas::cuda {
namespace {

// ---- A table that is given ----

/// One block per line.
__global__ void copy_rows(MatrixView matrix, FillOrder order) {
    const Index row = order.rows[blockIdx.x];
    float* const line = order.table.line(order.lines[blockIdx.x]);
    for (Index column = threadIdx.x; column < order.width; column += block_threads)
        line[column] = 0;
    __syncthreads();
    for (auto at = matrix.offsets[row] + threadIdx.x; at < matrix.offsets[row + 1];
         at += block_threads) {
        line[matrix.columns[at]] = matrix.values[at];
    }
}

class GivenMeasurer final : public Measurer {
public:
    GivenMeasurer(Gpu& gpu, const TableSpec& spec) : rows_(resident(gpu, spec.rows)) {}

    void measure(const FillOrder& order) const override {
        launch(copy_rows, {.blocks = dim3(order.count)}, rows_->view(), order);
    }

private:
    SharedMatrix rows_;
};

// ---- Dense columns ----

constexpr int rows_together = 16;
constexpr int features_together = 64;

/// One warp per row.
__global__ void densify(MatrixView matrix, std::size_t row_stride, std::size_t column_stride,
                        float* dense) {
    const std::size_t row = warp_number();
    if (row >= matrix.rows) return;
    for (auto at = matrix.offsets[row] + lane_number(); at < matrix.offsets[row + 1];
         at += warp_size) {
        dense[row * row_stride + matrix.columns[at] * column_stride] = matrix.values[at];
    }
}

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

class DenseMeasurer final : public Measurer {
public:
    DenseMeasurer(Gpu& gpu, const TableSpec& spec)
        : measure_(spec.measure),
          features_(spec.rows->shape().width),
          rows_(zeros<float>(gpu, spec.rows->shape().rows * features_)),
          columns_(zeros<float>(gpu, features_ * spec.width())) {
        const SharedMatrix rows = resident(gpu, spec.rows);
        const SharedMatrix columns = spec.columns == spec.rows ? rows : resident(gpu, spec.columns);
        launch(densify, warp_per(rows->shape().rows), rows->view(), features_, 1, rows_.data());
        launch(densify, warp_per(spec.width()), columns->view(), 1, spec.width(), columns_.data());
    }

    void measure(const FillOrder& order) const override {
        launch(measure_ == Measure::dot ? measure_dense<Measure::dot>
                                        : measure_dense<Measure::squared_distance>,
               {.blocks = dim3(divide_up(order.count, rows_together),
                               divide_up(order.width, block_threads))},
               rows_.data(), columns_.data(), features_, order);
    }

private:
    Measure measure_;
    std::size_t features_;
    Array<float> rows_;     ///< Rows x features.
    Array<float> columns_;  ///< Features x columns.
};

// ---- An inverted index of the columns ----

/// The columns whose cosines one block sums in shared memory.
constexpr Index band_columns = 8192;

/// One warp per row: its length, and its entries as `root_scaled` has them.
__global__ void scale_rows(MatrixView matrix, float* lengths, float* scaled) {
    const std::size_t row = warp_number();
    if (row >= matrix.rows) return;
    const std::uint64_t first = matrix.offsets[row] + lane_number();
    const std::uint64_t last = matrix.offsets[row + 1];
    double square = 0;
    for (auto at = first; at < last; at += warp_size) {
        square += double{matrix.values[at]} * matrix.values[at];
    }
    const auto length = static_cast<float>(sqrt(warp_sum(square)));
    for (auto at = first; at < last; at += warp_size) {
        scaled[at] = root_scaled(matrix.values[at], length);
    }
    if (lane_number() == 0) lengths[row] = length;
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
                .first = bounds[0], .last = bounds[1], .factor = rows.values[start + threadIdx.x]};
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

    const float length = lengths[row];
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

struct ScaledRows {
    ScaledRows(Gpu& gpu, const Rows& rows) : lengths(gpu, rows->shape().rows) {
        const SharedMatrix source = resident(gpu, rows);
        Array<float> values(gpu, source->shape().nonzeros);
        launch(scale_rows, warp_per(lengths.size()), source->view(), lengths.data(), values.data());
        matrix = std::make_shared<DeviceMatrix>(source->pattern(), std::move(values));
    }

    Array<float> lengths;
    SharedMatrix matrix;
};

class PostingsMeasurer final : public Measurer {
public:
    PostingsMeasurer(Gpu& gpu, const TableSpec& spec)
        : measure_(spec.measure),
          bands_(divide_up(spec.width(), band_columns)),
          rows_(std::make_shared<ScaledRows>(gpu, spec.rows)),
          columns_(spec.columns == spec.rows ? rows_
                                             : std::make_shared<ScaledRows>(gpu, spec.columns)),
          postings_(transpose(gpu, *columns_->matrix)),
          band_starts_(gpu, postings_.shape().rows * (bands_ + 1)) {
        launch(find_bands, thread_per(band_starts_.size()), postings_.view(), bands_,
               band_starts_.data());
    }

    void measure(const FillOrder& order) const override {
        launch(measure_postings, {.blocks = dim3(order.count, bands_)}, rows_->matrix->view(),
               rows_->lengths.data(),
               InvertedIndex{.postings = postings_.view(),
                             .band_starts = band_starts_.data(),
                             .lengths = columns_->lengths.data()},
               measure_, order);
    }

private:
    Measure measure_;
    std::size_t bands_;
    std::shared_ptr<ScaledRows> rows_;
    std::shared_ptr<ScaledRows> columns_;
    DeviceMatrix postings_;
    Array<Index> band_starts_;
};

}  // namespace

std::unique_ptr<Measurer> make_measurer(Gpu& gpu, const TableSpec& spec) {
    if (!spec.columns) return std::make_unique<GivenMeasurer>(gpu, spec);
    if (spec.layout == TableLayout::dense) return std::make_unique<DenseMeasurer>(gpu, spec);
    return std::make_unique<PostingsMeasurer>(gpu, spec);
}

}  // namespace lexatlas::cuda
