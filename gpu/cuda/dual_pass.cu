#include "gpu/cuda/dual_pass.hpp"

#include "gpu/common/sparse_product.hpp"
#include "gpu/cuda/launch.cuh"

namespace lexatlas::cuda {
namespace {

/// The rows at the places from `first` up to `last` of a pass's order, with all that they need.
struct DualBatch {
    DualBatch(const DualPass& pass, const DualRows& rows)
        : matrix(rows.matrix->view()),
          classes(rows.classes.view()),
          row_weights(rows.weights.data()),
          alphas(rows.alphas.data()),
          columns(pass.columns.data()),
          weights(pass.weights.data()),
          biases(weights + pass.weights.size() - pass.width),
          steps(pass.steps.data()),
          tallies(pass.tallies.data()),
          width(pass.width),
          hinge(pass.hinge),
          bias_share(pass.bias_share),
          grain(pass.grain),
          last(matrix.rows) {}

    [[nodiscard]] __device__ std::size_t row_at(std::size_t place) const {
        return (place * stride + shift) % matrix.rows;
    }

    MatrixView matrix;
    MatrixView classes;
    const float* row_weights;
    float* alphas;
    const ColumnControl* columns;
    float* weights;
    float* biases;
    float* steps;
    DualTally* tallies;
    Index width;
    bool hinge;
    float bias_share;
    float grain;
    std::size_t first = 0;
    std::size_t last;
    std::size_t stride = 1;
    std::size_t shift = 0;
};

struct DualEntry {
    Index column;
    float value;
};

struct RowProduct {
    float score;
    float square;
};

/// Thread k gets the row's product with column k. A warp takes 32 entries at a time, and asks for
/// the next ones first, since the longest row holds up its batch. A lane has four columns, and the
/// lanes that a narrow block leaves over share out the entries.
__device__ RowProduct multiply_row(const DualBatch& batch, std::size_t row) {
    constexpr unsigned in_flight = 8;
    __shared__ float4 scores[block_warps][warp_size];
    __shared__ float squares[block_warps];
    const unsigned quads = batch.width / 4;
    const unsigned teams = warp_size / quads;
    const float4* const weights =
        reinterpret_cast<const float4*>(batch.weights) + lane_number() % quads;
    const std::uint64_t last = batch.matrix.offsets[row + 1];
    const auto entry_at = [&](std::uint64_t at) {
        return at < last ? DualEntry{.column = __ldg(batch.matrix.columns + at),
                                     .value = __ldg(batch.matrix.values + at)}
                         : DualEntry{};
    };
    float4 sum{};
    float square = 0;
    std::uint64_t at = batch.matrix.offsets[row] + threadIdx.x;
    for (DualEntry next = entry_at(at); at - lane_number() < last;) {
        const DualEntry own = next;
        next = entry_at(at += block_threads);
        square = fmaf(own.value, own.value, square);
        for (unsigned first = 0; first < quads; first += in_flight) {
            float values[in_flight];
            float4 factors[in_flight];
#pragma unroll
            for (unsigned k = 0; k < in_flight; ++k) {
                const auto lane = static_cast<int>((first + k) * teams + lane_number() / quads);
                const Index column = __shfl_sync(all_lanes, own.column, lane);
                values[k] = __shfl_sync(all_lanes, own.value, lane);
                factors[k] = first + k < quads && values[k] != 0
                                 ? __ldg(weights + std::size_t{column} * quads)
                                 : float4{};
            }
#pragma unroll
            for (unsigned k = 0; k < in_flight; ++k) sum = add_scaled(values[k], factors[k], sum);
        }
    }
    sum = sum_over_teams(sum, quads);
    square = warp_sum(square);
    __syncthreads();
    scores[threadIdx.x / warp_size][lane_number()] = sum;
    squares[threadIdx.x / warp_size] = square;
    __syncthreads();
    RowProduct product{};
    for (unsigned warp = 0; warp < block_warps && threadIdx.x < batch.width; ++warp) {
        product.score += reinterpret_cast<const float*>(&scores[warp][0])[threadIdx.x];
        product.square += squares[warp];
    }
    return product;
}

/// Adds a row's loss and gap to the tally, and moves its alpha if `Moves`. Returns the step in y a.
template <bool Moves>
__device__ float step_cell(const DualBatch& batch, std::size_t row, RowProduct product,
                           DualTally& tally) {
    const ColumnControl& column = batch.columns[threadIdx.x];
    const float cost = column.cost * batch.row_weights[row];
    if (cost == 0) return 0;
    float y = -1;
    for (auto at = batch.classes.offsets[row]; at < batch.classes.offsets[row + 1]; ++at)
        y = batch.classes.columns[at] == column.positive_class ? 1 : y;
    float& alpha = batch.alphas[row * batch.width + threadIdx.x];
    const float damping = batch.hinge ? 0 : 0.5F / cost;
    const float slack = 1 - y * (product.score + batch.biases[threadIdx.x]);
    const float loss = cost * fmaxf(slack, 0) * (batch.hinge ? 1 : slack);
    tally.loss += loss;
    tally.gap += loss - alpha * (slack - damping * alpha / 2);
    float step = 0;
    if (Moves) {
        const float slope = slack - damping * alpha;
        const float curvature = product.square + damping + batch.bias_share;
        const float next =
            fminf(fmaxf(alpha + slope / curvature, 0), batch.hinge ? cost : INFINITY);
        step = next - alpha;
        tally.gain += step * (slope - step * curvature / 2);
        if (step != 0) alpha = next;
    }
    tally.linear += alpha * (1 - damping * alpha / 2);
    tally.pull += y * alpha;
    return y * step;
}

/// One block per row at a time. Bound by the L2 cache, from which most weights come.
template <bool Moves>
__global__ void __launch_bounds__(block_threads, 3) judge_rows(DualBatch batch) {
    const bool has_column = threadIdx.x < batch.width;
    const std::size_t cell = std::size_t{blockIdx.x} * batch.width + threadIdx.x;
    DualTally tally = has_column ? batch.tallies[cell] : DualTally{};
    float step = 0;
    for (std::size_t place = batch.first + blockIdx.x; place < batch.last; place += gridDim.x) {
        const std::size_t row = batch.row_at(place);
        if (batch.row_weights[row] == 0) continue;
        const RowProduct product = multiply_row(batch, row);
        if (has_column) step = step_cell<Moves>(batch, row, product, tally);
    }
    if (!has_column) return;
    batch.tallies[cell] = tally;
    batch.steps[cell] = step;
}

/// One block per row: w += step x, in the few columns that have moved. Bound by the atomic sums.
__global__ void __launch_bounds__(block_threads) follow_steps(DualBatch batch) {
    __shared__ unsigned count;
    __shared__ Index moved[widest_block];
    __shared__ float steps[widest_block];
    const auto add = [&](float* weight, float grains) {
        if (rintf(grains) != 0) atomicAdd(weight, rintf(grains) * batch.grain);
    };
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    const std::size_t cell = std::size_t{blockIdx.x} * batch.width + threadIdx.x;
    if (threadIdx.x < batch.width && batch.steps[cell] != 0) {
        const unsigned place = atomicAdd(&count, 1);
        moved[place] = threadIdx.x;
        steps[place] = batch.steps[cell] / batch.grain;
        add(batch.biases + threadIdx.x, steps[place] * batch.bias_share);
    }
    __syncthreads();
    if (count == 0) return;
    // Neighbouring lanes take one entry's columns, which lie close together.
    const unsigned teams = block_threads / count;
    const unsigned k = threadIdx.x % count;
    if (threadIdx.x / count >= teams) return;
    const std::size_t row = batch.row_at(batch.first + blockIdx.x);
#pragma unroll 8
    for (auto at = batch.matrix.offsets[row] + threadIdx.x / count;
         at < batch.matrix.offsets[row + 1]; at += teams) {
        add(batch.weights + std::size_t{__ldg(batch.matrix.columns + at)} * batch.width + moved[k],
            steps[k] * __ldg(batch.matrix.values + at));
    }
}

/// One thread per tally, for every so many cells of the weights.
__global__ void square_weights(const float* weights, std::size_t cells, std::size_t count,
                               DualTally* tallies) {
    if (thread_number() >= count) return;
    float sum = 0;
#pragma unroll 8
    for (std::size_t at = thread_number(); at < cells; at += count)
        sum += weights[at] * weights[at];
    tallies[thread_number()].square = sum;
}

}  // namespace

void DualPass::improve(const DualRows& rows, Index batch, Index stride, Index shift) const {
    DualBatch some(*this, rows);
    some.stride = stride;
    some.shift = shift;
    as_cuda(gpu).select();
    for (; some.first < some.matrix.rows; some.first = some.last) {
        some.last = std::min(some.first + batch, some.matrix.rows);
        launch(judge_rows<true>, {.blocks = dim3(some.last - some.first)}, some);
        launch(follow_steps, {.blocks = dim3(some.last - some.first)}, some);
    }
}

void DualPass::measure(const DualRows& rows) const {
    launch(gpu, judge_rows<false>, {.blocks = dim3(largest_batch)}, DualBatch(*this, rows));
}

void DualPass::tally_squares() const {
    launch(gpu, square_weights, thread_per(tallies.size()), weights, weights.size() - width,
           tallies.size(), tallies);
}

}  // namespace lexatlas::cuda
