#include "gpu/common/decomposition.hpp"

#include "gpu/cuda/float_pair.cuh"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/smo.cuh"

namespace lexatlas::gpu {

using namespace cuda;

namespace {

/// A kernel's argument. The tasks in `chosen` are worked on, one per blockIdx.y.
struct Round {
    ProblemsView wholes;
    ProblemsView parts;
    const Index* chosen;
    Index size;
    Index sharers;
    Index* all_slots;
    Move* all_moves;
    Index* move_counts;

    [[nodiscard]] __device__ std::size_t task() const { return chosen[blockIdx.y]; }
    [[nodiscard]] __device__ Index* slots() const { return all_slots + task() * size; }
    [[nodiscard]] __device__ Move* moves() const { return all_moves + task() * size; }
};

/// One warp per bucket, whose four slots are two pairs of (rising, falling), renewed in turn.
__global__ void renew_buckets(Round round, const Index* turns, Index* rows) {
    const auto bucket = static_cast<Index>(warp_number());
    if (bucket >= round.size / 4) return;
    const SmoProblem whole = round.wholes[round.task()];
    Index* const slots = round.slots() + std::size_t{4} * bucket;
    const Index fresh = 2 * (turns[blockIdx.y] % 2);
    const Index kept[] = {slots[2 - fresh], slots[3 - fresh]};
    const Index period = whole.nu ? round.size / 8 : round.size / 4;
    const int excluded_sign = !whole.nu ? 0 : 2 * static_cast<int>(bucket % 2) - 1;

    const Index deal = turns[blockIdx.y] / GpuDecomposition::rounds_per_deal;
    const Index hand =
        (blockIdx.y + ((bucket + 1) * (deal + 1) * 0x9E3779B1U >> 16)) % round.sharers;

    double highest = -INFINITY;
    double lowest = -INFINITY;  // Negated.
    Index rising = no_index;
    Index falling = no_index;
#pragma unroll 4
    for (Index i =
             (whole.nu ? bucket / 2 : bucket) + (lane_number() * round.sharers + hand) * period;
         i < whole.size; i += warp_size * round.sharers * period) {
        const int sign = int{whole.signs[i]};
        const SmoVariable variable = whole.variable(i, whole.values[i], sign);
        const double slope = whole.slopes[i];
        if (sign == excluded_sign || i == kept[0] || i == kept[1]) continue;
        if (variable.can_rise() && slope > highest) {
            highest = slope;
            rising = i;
        }
        if (variable.can_fall() && -slope > lowest) {
            lowest = -slope;
            falling = i;
        }
    }
    warp_argmax(highest, rising);
    warp_argmax(lowest, falling);
    if (lane_number() != 0) return;
    slots[fresh] = rising;
    slots[fresh + 1] = falling == rising ? no_index : falling;
    for (Index k = 0; k < 4; ++k) {
        rows[blockIdx.y * round.size + 4 * bucket + k] =
            slots[k] == no_index ? no_index : whole.rows[slots[k]];
    }
}

/// One block per slot: its variable, and its row of the working set's kernel matrix.
__global__ void gather_slots(Round round, const Index* lines) {
    constexpr int together = 4;
    const SmoProblem whole = round.wholes[round.task()];
    const SmoProblem part = round.parts[round.task()];
    const Index* slots = round.slots();
    const Index slot = blockIdx.x;
    const Index variable = slots[slot];
    const bool empty = variable == no_index;
    if (threadIdx.x == 0) {
        part.signs[slot] = empty ? std::int8_t{0} : whole.signs[variable];
        if (part.weights) part.weights[slot] = empty ? 1 : whole.weights[variable];
        part.values[slot] = empty ? 0 : whole.values[variable];
        part.slopes[slot] = empty ? 0 : whole.slopes[variable];
    }
    const float* line = whole.table.line(empty ? 0 : lines[blockIdx.y * round.size + slot]);
    for (Index first = together * threadIdx.x; first < round.size;
         first += together * block_threads) {
        float values[together];
#pragma unroll
        for (int k = 0; k < together; ++k) {
            const Index other = slots[first + k];
            values[k] = empty || other == no_index ? 0 : line[whole.rows[other]];
        }
        apply_kernel(whole.kernel, values);
        *reinterpret_cast<float4*>(part.table.line(slot) + first) =
            make_float4(values[0], values[1], values[2], values[3]);
    }
}

/// One block per task, one thread per slot: writes the variables back and lists those that moved.
template <class Number>
__global__ void commit_slots(Round round, const Index* lines) {
    __shared__ Index warp_counts[warp_size];
    const SmoProblem whole = round.wholes[round.task()];
    const Index slot = threadIdx.x;
    const Index variable = slot < round.size ? round.slots()[slot] : no_index;
    double step = 0;
    if (variable != no_index) {
        const double value = round.parts[round.task()].values[slot];
        step = value - whole.values[variable];
        whole.values[variable] = value;
    }
    Index count = 0;
    Index place = warp_pack(step != 0, count);
    if (lane_number() == 0) warp_counts[slot / warp_size] = count;
    __syncthreads();
    const Index earlier =
        warp_sum(lane_number() < slot / warp_size ? warp_counts[lane_number()] : 0);
    place += earlier;
    if (step != 0)
        round.moves()[place] = {.step = same_bits<double>(Number(step)),
                                .line = lines[blockIdx.y * round.size + slot]};
    if (slot == blockDim.x - 1) round.move_counts[round.task()] = earlier + count;
}

/// v -= sum over the moves of step * K(moved, .). One lane per variable; the warps of a block share
/// out the moves. Bound by memory bandwidth: it reads one line of the table per move.
template <class Number>
__global__ void __launch_bounds__(block_threads) update_slopes(Round round) {
    constexpr int together = 8;
    __shared__ Number sums[block_warps][warp_size];
    const SmoProblem whole = round.wholes[round.task()];
    if (blockIdx.x * warp_size >= whole.size) return;
    const Index i = blockIdx.x * warp_size + lane_number();
    const float* column = whole.table.entries + whole.rows[min(i, whole.size - 1)];
    const Move* moves = round.moves();
    const Index count = round.move_counts[round.task()];
    const unsigned warp = threadIdx.x / warp_size;

    Number sum{};
    for (Index first = warp * together; first < count; first += block_warps * together) {
        float values[together];
#pragma unroll
        for (int k = 0; k < together; ++k) {
            values[k] = __ldg(column + moves[min(first + k, count - 1)].line * whole.table.stride);
        }
        apply_kernel(whole.kernel, values);
#pragma unroll
        for (int k = 0; k < together; ++k) {
            if (first + k < count) sum += same_bits<Number>(moves[first + k].step) * values[k];
        }
    }
    sums[warp][lane_number()] = sum;
    __syncthreads();
    if (warp != 0 || i >= whole.size) return;
    for (unsigned other = 1; other < block_warps; ++other) sum += sums[other][lane_number()];
    whole.slopes[i] -= static_cast<double>(sum);
}

}  // namespace

auto GpuDecomposition::round() const {
    return Round{.wholes = ProblemsView(batch_.problems()),
                 .parts = ProblemsView(parts_),
                 .chosen = chosen_.data(),
                 .size = size_,
                 .sharers = sharers_,
                 .all_slots = slots_.data(),
                 .all_moves = moves_.data(),
                 .move_counts = move_counts_.data()};
}

void GpuDecomposition::renew_working_sets(std::size_t count) {
    launch(parts_.gpu, renew_buckets, warp_per(size_ / 4, count), round(), turns_, exchanged_);
}

void GpuDecomposition::gather_working_sets(std::size_t count) {
    launch(parts_.gpu, gather_slots, {.blocks = dim3(size_, count)}, round(), exchanged_);
}

void GpuDecomposition::commit_working_sets(std::size_t count) {
    launch(parts_.gpu, by_precision(parts_.gpu, commit_slots<double>, commit_slots<FloatPair>),
           {.blocks = dim3(1, count), .threads = dim3(round_up(size_, warp_size))}, round(),
           exchanged_);
    launch(parts_.gpu, by_precision(parts_.gpu, update_slopes<double>, update_slopes<FloatPair>),
           {.blocks = dim3(divide_up(largest_, warp_size), count)}, round());
}

}  // namespace lexatlas::gpu
