#include "gpu/cuda/split_rows.cuh"

#include "gpu/common/measurer.hpp"
#include "gpu/cuda/kernel_function.cuh"

namespace lexatlas::cuda {
namespace {

/// One warp per row.
__global__ void split_values(MatrixView matrix, SplitView split) {
    const std::size_t row = warp_number();
    if (row >= matrix.rows) return;
    const std::uint64_t first = matrix.offsets[row];
    const std::uint64_t last = matrix.offsets[row + 1];
    double square = 0;
    unsigned largest = 0;
    for (auto at = first + lane_number(); at < last; at += warp_size) {
        square += double{matrix.values[at]} * matrix.values[at];
        largest = max(largest, bits_of(fabsf(matrix.values[at])));
    }
    square = warp_sum(square);
    // The largest value comes to about 2^12, so that the rests of small ones are normal halves too.
    const float scale = float_of((max(warp_max(largest) >> 23, 13U) - 12) << 23);
    if (lane_number() == 0)
        split.sizes[row] = {.scale = scale, .square = static_cast<float>(square)};
    for (auto at = first + lane_number(); at < last; at += warp_size) {
        const Index feature = matrix.column(first, at);
        auto* const piece = reinterpret_cast<__half*>(
            split.pieces + (feature / chunk_features * split.rows + row) * 4 + feature / 4 % 4);
        const float value = matrix.values[at] / scale;
        const __half leading = __float2half(value);
        piece[feature % 4] = leading;
        piece[feature % 4 + 4] = __float2half(value - __half2float(leading));
    }
}

constexpr unsigned line_octets = 4;
constexpr unsigned column_octets = 8;
/// A block's warps stand in a grid, so that they find each other's operands in the L1 cache.
constexpr unsigned warps_down = 4;
constexpr unsigned warps_across = block_warps / warps_down;

__device__ float measure_of(float product, RowSize row, RowSize column, Measure measure) {
    const float dot = product * row.scale * column.scale;
    return measure == Measure::dot ? dot : fmaxf(fmaf(-2, dot, row.square + column.square), 0);
}

/// One warp per 32 lines and 64 columns. Bound by writing the lines, up to about 200 features.
__global__ void __launch_bounds__(block_threads)
    measure_split(SplitView rows, SplitView columns, Measure measure, FillOrder order) {
    const unsigned warp = threadIdx.x / warp_size;
    const unsigned quad = lane_number() / 4;
    const std::size_t first_line =
        (std::size_t{blockIdx.x} * warps_down + warp % warps_down) * 8 * line_octets;
    const Index first_column = (blockIdx.y * warps_across + warp / warps_down) * 8 * column_octets;
    if (first_line >= order.count || first_column >= order.width) return;
    Index own_rows[line_octets];
#pragma unroll
    for (unsigned r = 0; r < line_octets; ++r)
        own_rows[r] = order.rows[min(first_line + 8UL * r + quad, order.count - 1)];

    float4 sums[line_octets / 2][column_octets] = {};
    for (unsigned chunk = 0; chunk < rows.chunks; ++chunk) {
        uint4 pieces[line_octets];
#pragma unroll
        for (unsigned r = 0; r < line_octets; ++r) pieces[r] = rows.piece(chunk, own_rows[r]);
#pragma unroll
        for (unsigned c = 0; c < column_octets; ++c) {
            const uint4 column =
                columns.piece(chunk, min(first_column + 8 * c + quad, order.width - 1));
#pragma unroll
            for (unsigned r = 0; r < line_octets; r += 2)
                sums[r / 2][c] += chunk_product(pieces[r], pieces[r + 1], column);
        }
    }

#pragma unroll
    for (unsigned r = 0; r < line_octets; ++r) {
        if (first_line + 8UL * r + quad >= order.count) return;
        float* const line = order.table.line(order.lines[first_line + 8UL * r + quad]);
        const RowSize size = rows.sizes[own_rows[r]];
#pragma unroll
        for (unsigned c = 0; c < column_octets; ++c) {
            // A line has room up to an even column.
            const Index column = first_column + 8 * c + 2 * (lane_number() % 4);
            if (column >= order.width) continue;
            const float4 sum = sums[r / 2][c];
            *reinterpret_cast<float2*>(line + column) = make_float2(
                measure_of(r % 2 == 0 ? sum.x : sum.z, size, columns.sizes[column], measure),
                measure_of(r % 2 == 0 ? sum.y : sum.w, size,
                           columns.sizes[min(column + 1, order.width - 1)], measure));
        }
    }
}

class SplitMeasurer final : public Measurer {
public:
    SplitMeasurer(Runtime& gpu, const TableSpec& spec)
        : measure_(spec.measure),
          rows_(std::make_shared<SplitRows>(gpu, spec.rows)),
          columns_(spec.rows == spec.columns ? rows_
                                             : std::make_shared<SplitRows>(gpu, spec.columns)) {}

    void measure(Runtime& gpu, const Array<Index>& rows, const Array<Index>& lines,
                 const Table& table) const override {
        launch(
            gpu, measure_split,
            {.blocks = dim3(divide_up(rows.size(), std::size_t{8} * line_octets * warps_down),
                            divide_up(table.width, std::size_t{8} * column_octets * warps_across))},
            rows_->view(), columns_->view(), measure_, FillOrder(rows, lines, table));
    }

private:
    Measure measure_;
    std::shared_ptr<SplitRows> rows_;
    std::shared_ptr<SplitRows> columns_;
};

}  // namespace

SplitRows::SplitRows(Runtime& gpu, const Rows& rows)
    : chunks_(divide_up(rows->shape().width, chunk_features)),
      pieces_(zeros<uint4>(gpu, rows->shape().rows * chunks_ * 4)),
      sizes_(gpu, rows->shape().rows) {
    launch(gpu, split_values, warp_per(sizes_.size()), *resident(gpu, rows), view());
}

}  // namespace lexatlas::cuda

std::unique_ptr<lexatlas::gpu::Measurer> lexatlas::gpu::make_product_measurer(
    Runtime& gpu, const TableSpec& spec) {
    return std::make_unique<cuda::SplitMeasurer>(gpu, spec);
}
