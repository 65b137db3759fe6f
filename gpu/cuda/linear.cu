// The launches of gpu/common/linear.hpp.
#include "gpu/common/linear.hpp"
#include "gpu/cuda/dual_pass.hpp"
#include "gpu/cuda/float_pair.cuh"
#include "gpu/cuda/launch.cuh"

namespace lexatlas::gpu {

using namespace cuda;

namespace {

constexpr unsigned column_sum_count = std::tuple_size_v<ColumnSums>;

struct Cell {
    std::size_t at;  ///< row * width + column
    std::size_t row;
};

/// A sum of floats with the digits of a double, at single precision's speed on any GPU.
struct Tally {
    FloatPair pair{};

    __device__ void operator+=(float term) {
        const FloatPair sum = FloatPair::sum_of(pair.head, term);
        pair = {sum.head, pair.tail + sum.tail};
    }
};

/// A thread keeps to one column, and a block then adds up its threads. Bound by memory.
template <class Visit>
__global__ void __launch_bounds__(block_threads)
    sum_cells(std::size_t cells, unsigned width, const ColumnControl* controls, Visit visit,
              double* partial) {
    __shared__ double shared[block_threads];
    Tally sums[column_sum_count];
    const unsigned column = threadIdx.x & (width - 1);
    const ColumnControl control = controls[column];
    const int shift = __ffs(static_cast<int>(width)) - 1;
    for (std::size_t at = thread_number(); at < cells; at += std::size_t{gridDim.x} * block_threads)
        visit(Cell{.at = at, .row = at >> shift}, control, sums);
#pragma unroll
    for (unsigned k = 0; k < column_sum_count; ++k) {
        auto sum = static_cast<double>(sums[k].pair);
        __syncthreads();
        shared[threadIdx.x] = sum;
        __syncthreads();
        if (threadIdx.x >= width) continue;
        for (unsigned other = threadIdx.x + width; other < block_threads; other += width)
            sum += shared[other];
        partial[(std::size_t{column} * column_sum_count + k) * gridDim.x + blockIdx.x] = sum;
    }
}

/// One warp per sum.
__global__ void sum_blocks(const double* partial, std::size_t count, std::size_t blocks,
                           double* sums) {
    if (warp_number() >= count) return;
    double sum = 0;
    for (std::size_t block = lane_number(); block < blocks; block += warp_size)
        sum += partial[warp_number() * blocks + block];
    sum = warp_sum(sum);
    if (lane_number() == 0) sums[warp_number()] = sum;
}

/// a. With no `anchors` the loss is the squared hinge.
__device__ float multiplier(const float* anchors, std::size_t at, float cost, float slack) {
    const float pull = 2 * cost * slack;
    return anchors ? fminf(fmaxf(anchors[at] + pull, 0), cost) : fmaxf(pull, 0);
}

/// One block per feature.
__global__ void weighted_squares(MatrixView postings, const float* weights, float* squares) {
    __shared__ float partial[block_warps];
    float sum = 0;
    for (auto at = postings.offsets[blockIdx.x] + threadIdx.x;
         at < postings.offsets[blockIdx.x + 1]; at += block_threads)
        sum += weights[postings.columns[at]] * postings.values[at] * postings.values[at];
    sum = warp_sum(sum);
    if (lane_number() == 0) partial[threadIdx.x / warp_size] = sum;
    __syncthreads();
    sum = warp_sum(lane_number() < block_warps ? partial[lane_number()] : 0);
    if (threadIdx.x == 0) squares[blockIdx.x] = sum;
}

/// One warp per feature, for its first `count` columns.
__global__ void keep_large(const float* weights, std::size_t features, Index width,
                           std::size_t count, std::size_t sparse_features, float negligible,
                           std::uint64_t* offsets, Index* columns, float* values) {
    const std::size_t feature = warp_number();
    if (feature >= features) return;
    std::uint64_t kept_count = columns ? offsets[feature] : 0;
    for (Index first = 0; first < count; first += warp_size) {
        const Index column = first + lane_number();
        const float weight = column < count ? weights[feature * width + column] : 0;
        const bool kept = fabsf(weight) > (feature < sparse_features ? negligible : 0);
        const std::uint64_t place = warp_pack(kept, kept_count);
        if (!kept || !columns) continue;
        columns[place] = column;
        values[place] = weight;
    }
    if (!columns && lane_number() == 0) offsets[feature + 1] = kept_count;
}

}  // namespace

void LinearData::sum_squares(const DeviceMatrix& postings) const {
    launch(gpu, weighted_squares, {.blocks = dim3(postings.rows())}, postings, weights, squares);
}

/// Calls `kernel(cell, control, sums)`. The order of the additions depends only on the sizes.
template <class Kernel, class... Values>
std::vector<ColumnSums> LinearBlock::pass(const Array<float>& shape, const Kernel& kernel,
                                          const Values&... /*values*/) {
    device_controls_.upload(controls_);
    const std::size_t blocks = std::min({divide_up(shape.size(), std::size_t{4} * block_threads),
                                         partial_.size() / width_, std::size_t{2048}});
    auto* const partial = reinterpret_cast<double*>(partial_.data());
    const std::size_t count = std::size_t{width_} * column_sum_count;
    launch(gpu_, sum_cells<Kernel>, thread_per(blocks * block_threads), shape.size(), width_,
           device_controls_, kernel, partial);
    launch(gpu_, sum_blocks, warp_per(count), partial, count, blocks,
           reinterpret_cast<double*>(totals_.data()));
    return totals_.download<std::vector<ColumnSums>>();
}

std::vector<ColumnSums> LinearBlock::sign_costs() {
    return pass(slacks_, [costs = signed_costs_.data(), classes = data_.classes.view(),
                          weights = data_.weights.data()] __device__(Cell cell,
                                                                     const ColumnControl& control,
                                                                     Tally* sums) {
        bool positive = false;
        for (auto at = classes.offsets[cell.row]; at < classes.offsets[cell.row + 1]; ++at)
            positive |= classes.columns[at] == control.positive_class;
        const float cost = control.cost * weights[cell.row];
        sums[0] += costs[cell.at] = positive ? cost : -cost;
        sums[1] += cost;
    });
}

std::vector<ColumnSums> LinearBlock::move_rows() {
    return pass(
        slacks_,
        [costs = signed_costs_.data(), anchors = anchors_.data(), slacks = slacks_.data(),
         work = work_.data()] __device__(Cell cell, const ColumnControl& control, Tally* sums) {
            const std::size_t at = cell.at;
            const float y = copysignf(1, costs[at]);
            const float cost = fabsf(costs[at]);
            const float slack = slacks[at] -= control.distance * y * (work[at] + control.bias);
            if (anchors && control.reanchor) anchors[at] = multiplier(anchors, at, cost, slack);
            const float alpha = multiplier(anchors, at, cost, slack);
            const float loss = cost * fmaxf(slack, 0) * (anchors ? 1 : slack);
            sums[0] += loss;
            if (anchors) sums[1] += loss - alpha * slack;
            sums[2] += work[at] = y * alpha;
        });
}

std::vector<ColumnSums> LinearBlock::move_weights() {
    return pass(weights_, [w = weights_.data(), d = direction_.data(), g = gradient_.data(),
                           scaled = scaled_.data(), squares = data_.squares.data(),
                           diagonal = data_.squares.size()] __device__(Cell cell,
                                                                       const ColumnControl& control,
                                                                       Tally* sums) {
        const float weight = w[cell.at] + control.distance * d[cell.at];
        const float gradient = weight - g[cell.at];
        sums[0] += weight * weight;
        sums[1] += gradient * gradient;
        sums[3] += gradient * scaled[cell.at];
        if (cell.row < diagonal) {
            scaled[cell.at] = gradient / (1 + tamed_share * control.cost * squares[cell.row]);
            sums[2] += gradient * scaled[cell.at];
        } else {
            g[cell.at] = gradient;
        }
        w[cell.at] = weight;
    });
}

std::vector<ColumnSums> LinearBlock::turn() {
    return pass(weights_,
                [w = weights_.data(), d = direction_.data(), scaled = scaled_.data()] __device__(
                    Cell cell, const ColumnControl& control, Tally* sums) {
                    const float direction = control.momentum * d[cell.at] - scaled[cell.at];
                    sums[0] += w[cell.at] * direction;
                    sums[1] += direction * direction;
                    d[cell.at] = direction;
                });
}

std::vector<ColumnSums> LinearBlock::probe_line() {
    return pass(
        slacks_,
        [costs = signed_costs_.data(), anchors = anchors_.data(), slacks = slacks_.data(),
         work = work_.data()] __device__(Cell cell, const ColumnControl& control, Tally* sums) {
            const float cost = fabsf(costs[cell.at]);
            const float change = copysignf(1, costs[cell.at]) * (work[cell.at] + control.bias);
            const float alpha =
                multiplier(anchors, cell.at, cost, slacks[cell.at] - control.distance * change);
            sums[0] += -alpha * change;
            if (alpha > 0 && (!anchors || alpha < cost)) sums[1] += 2 * cost * change * change;
        });
}

void LinearBlock::keep_weights(const Array<std::uint64_t>& offsets, const Array<Index>& columns,
                               const Array<float>& values) {
    const std::size_t features = weights_.size() / width_;
    launch(gpu_, keep_large, warp_per(features), weights_, features, width_, columns_.size(),
           data_.sparse_features, data_.task.negligible, offsets, columns, values);
}

}  // namespace lexatlas::gpu

namespace lexatlas::cuda {

SparseMatrix large_entries(Runtime& gpu, const Array<float>& dense, Index width, std::size_t count,
                           float negligible) {
    const std::size_t rows = dense.size() / width;
    const std::size_t step = std::max<std::size_t>(gpu.free_memory() / (8 * count + 32), 1);
    std::vector<SparseMatrix> parts;
    for (std::size_t first = 0; first < rows; first += step) {
        const std::size_t some = std::min(step, rows - first);
        const auto keep = [&](const auto&... kept) {
            launch(gpu, keep_large, warp_per(some), dense.data() + first * width, some, width,
                   count, rows - 1 - first, negligible, kept...);
        };
        parts.push_back(collect_rows(gpu, some, count, keep).download());
    }
    return parts.size() == 1 ? std::move(parts.front()) : stack(parts);
}

}  // namespace lexatlas::cuda
