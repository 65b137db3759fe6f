// Our own kernels, and not cuBLAS and cuSOLVER: the module then needs nothing but the driver, and
// starting those libraries takes longer than most of these jobs.
#include "gpu/cuda/dense.hpp"

#include <algorithm>

#include "gpu/cuda/launch.cuh"

namespace lexatlas::cuda {
namespace {

constexpr unsigned tile = DenseOps::tile;
constexpr unsigned depth = 16;
constexpr unsigned side = 16;          // Threads along each side of a tile,
constexpr unsigned own = tile / side;  // each with this many of its rows and columns.

/// A block copies `tile` rows by `depth` columns, along whichever way they lie in memory.
__device__ void stage(const DoubleView& from, std::size_t top, std::size_t edge,
                      double (&to)[depth][tile + 1]) {
    const bool by_rows = from.column_step == 1;
#pragma unroll
    for (unsigned at = threadIdx.x; at < tile * depth; at += block_threads) {
        const unsigned row = by_rows ? at / depth : at % tile;
        const unsigned column = by_rows ? at % depth : at / tile;
        const bool inside = top + row < from.rows && edge + column < from.columns;
        to[column][row] = inside ? *from.at(top + row, edge + column) : 0;
    }
}

/// One block per tile of c, four by four entries a thread. Bound by shared memory.
__global__ void __launch_bounds__(block_threads)
    multiply_tiles(double factor, DoubleView a, DoubleView b, DoubleView c, bool lower) {
    __shared__ double left[depth][tile + 1];
    __shared__ double right[depth][tile + 1];
    const std::size_t across = (c.columns + tile - 1) / tile;
    const std::size_t first_row = blockIdx.x / across * tile;
    const std::size_t first_column = blockIdx.x % across * tile;
    if (lower && first_column > first_row) return;
    const unsigned y = threadIdx.x / side;
    const unsigned x = threadIdx.x % side;
    double sums[own][own] = {};
    for (std::size_t first = 0; first < a.columns; first += depth) {
        stage(a, first_row, first, left);
        stage(b, first_column, first, right);
        __syncthreads();
#pragma unroll
        for (unsigned at = 0; at < depth * own * own; ++at) {
            const unsigned k = at / (own * own);
            const unsigned i = at / own % own;
            const unsigned j = at % own;
            sums[i][j] = fma(left[k][y + i * side], right[k][x + j * side], sums[i][j]);
        }
        __syncthreads();
    }
#pragma unroll
    for (unsigned at = 0; at < own * own; ++at) {
        const std::size_t row = first_row + (y + at / own * side);
        const std::size_t column = first_column + (x + at % own * side);
        if (row < c.rows && column < c.columns)
            *c.at(row, column) += factor * sums[at / own][at % own];
    }
}

/// One block per entry of c, for a side too thin to fill tiles. Bound by memory.
__global__ void __launch_bounds__(block_threads)
    multiply_rows(double factor, DoubleView a, DoubleView b, DoubleView c) {
    __shared__ double partial[block_warps];
    double sum = 0;
#pragma unroll 4
    for (std::size_t k = threadIdx.x; k < a.columns; k += block_threads)
        sum = fma(*a.at(blockIdx.y, k), *b.at(blockIdx.x, k), sum);
    sum = warp_sum(sum);
    if (lane_number() == 0) partial[threadIdx.x / warp_size] = sum;
    __syncthreads();
    sum = warp_sum(lane_number() < block_warps ? partial[lane_number()] : 0);
    if (threadIdx.x == 0) *c.at(blockIdx.y, blockIdx.x) += factor * sum;
}

/// One warp per row.
__global__ void scatter_rows(MatrixView x, std::size_t first, const double* weights,
                             DoubleView to) {
    const std::size_t row = warp_number();
    if (row >= to.rows) return;
    for (auto at = x.offsets[first + row] + lane_number(); at < x.offsets[first + row + 1];
         at += warp_size)
        *to.at(row, x.columns[at]) = sqrt(weights[first + row]) * x.values[at];
}

__global__ void change_diagonal_entries(DoubleView a, double factor, const double* values,
                                        std::size_t count) {
    if (const std::size_t i = thread_number(); i < count)
        *a.at(i, i) = *a.at(i, i) * factor + values[i];
}

/// One block, one thread per row, column by column. Bound by latency.
__global__ void factor_one_tile(DoubleView a) {
    __shared__ double l[tile][tile + 1];
    const unsigned i = threadIdx.x;
    for (unsigned row = i; row < a.rows; ++row) l[row][i] = *a.at(row, i);
    for (unsigned j = 0; j < a.rows; ++j) {
        __syncthreads();
        double rest = i >= j ? l[i][j] : 0;
        for (unsigned k = 0; k < j && i >= j; ++k) rest -= l[i][k] * l[j][k];
        if (i == j) l[j][j] = sqrt(rest);
        __syncthreads();
        if (i > j) l[i][j] = rest / l[j][j];
    }
    __syncthreads();
    for (unsigned row = i; row < a.rows; ++row) *a.at(row, i) = l[row][i];
}

/// One warp per row of x, two of its entries a lane.
__global__ void __launch_bounds__(block_threads) solve_rows(DoubleView l, DoubleView x) {
    __shared__ double columns[tile][tile + 1];
    for (unsigned at = threadIdx.x; at < tile * tile; at += block_threads) {
        const unsigned i = at / tile;
        const unsigned j = at % tile;
        columns[j][i] = i < l.rows && j <= i ? *l.at(i, j) : 0;
    }
    __syncthreads();
    const std::size_t row = warp_number();
    if (row >= x.rows) return;
    const unsigned low = lane_number();
    const unsigned high = low + warp_size;
    double first = low < x.columns ? *x.at(row, low) : 0;
    double second = high < x.columns ? *x.at(row, high) : 0;
    for (unsigned j = 0; j < l.rows; ++j) {
        const double solved = __shfl_sync(all_lanes, j < warp_size ? first : second,
                                          static_cast<int>(j % warp_size)) /
                              columns[j][j];
        first = low == j ? solved : first - solved * columns[j][low];
        second = high == j ? solved : second - solved * columns[j][high];
    }
    if (low < x.columns) *x.at(row, low) = first;
    if (high < x.columns) *x.at(row, high) = second;
}

/// One warp per row.
__global__ void sum_row_squares(DoubleView a, double* squares) {
    const std::size_t row = warp_number();
    if (row >= a.rows) return;
    double sum = 0;
    for (std::size_t column = lane_number(); column < a.columns; column += warp_size)
        sum += *a.at(row, column) * *a.at(row, column);
    sum = warp_sum(sum);
    if (lane_number() == 0) squares[row] = sum;
}

class CudaDenseOps final : public DenseOps {
public:
    explicit CudaDenseOps(Gpu& gpu) : gpu_(gpu) {}

    DoubleMatrix make(std::size_t rows, std::size_t columns,
                      std::span<const double> values) override {
        const auto memory = std::make_shared<Array<double>>(
            values.empty() ? zeros<double>(gpu_, rows * columns) : Array<double>(gpu_, values));
        return {{.data = memory->data(), .rows = rows, .columns = columns, .row_step = columns},
                memory};
    }
    std::vector<double> read(const DoubleMatrix& matrix) override {
        return static_cast<const Array<double>*>(matrix.memory.get())
            ->download<std::vector<double>>();
    }

    void add_products(double factor, const DoubleView& a, const DoubleView& b, const DoubleView& c,
                      bool lower) override {
        if (a.rows <= 2 && b.column_step == 1) {
            launch(multiply_rows, {.blocks = dim3(b.rows, a.rows)}, factor, a, b, c);
        } else {
            launch(multiply_tiles,
                   {.blocks = dim3(divide_up(c.rows, tile) * divide_up(c.columns, tile))}, factor,
                   a, b, c, lower);
        }
    }

    void add_gram(const Rows& x, std::span<const double> weights, const DoubleView& c) override {
        const SharedMatrix matrix = resident(gpu_, x);
        const Array<double> row_weights(gpu_, weights);
        const std::size_t chunk =
            std::min<std::size_t>(gpu_.free_memory() / 2, 30 << 20) / (sizeof(double) * c.rows) + 1;
        for (std::size_t first = 0; first < weights.size(); first += chunk) {
            const DoubleMatrix part = make(std::min(chunk, weights.size() - first), c.rows, {});
            launch(scatter_rows, warp_per(part.rows), matrix->view(), first, row_weights.data(),
                   static_cast<const DoubleView&>(part));
            add_products(1, part.transposed(), part.transposed(), c, true);
        }
    }

    void change_diagonal(const DoubleView& a, double factor,
                         std::span<const double> values) override {
        const Array<double> added(gpu_, values);
        launch(change_diagonal_entries, thread_per(added.size()), a, factor, added.data(),
               added.size());
    }
    void factor_tile(const DoubleView& a) override {
        launch(factor_one_tile, {.blocks = dim3(1), .threads = dim3(a.rows)}, a);
    }
    void solve_tile(const DoubleView& l, const DoubleView& x) override {
        launch(solve_rows, warp_per(x.rows), l, x);
    }
    std::vector<double> row_squares(const DoubleView& a) override {
        const Array<double> squares(gpu_, a.rows);
        launch(sum_row_squares, warp_per(a.rows), a, squares.data());
        return squares.download<std::vector<double>>();
    }

private:
    Gpu& gpu_;
};

}  // namespace

std::unique_ptr<DenseOps> make_dense_ops(Gpu& gpu) {
    return std::make_unique<CudaDenseOps>(gpu);
}

}  // namespace lexatlas::cuda
