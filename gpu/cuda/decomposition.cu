// A round of a large task: the whole chip selects a working set and gathers its kernel matrix,
// which then sits in the L2 cache; one block solves it; and the whole chip updates the slopes.
#include "gpu/cuda/decomposition.hpp"

#include <algorithm>

#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/smo.cuh"

namespace lexatlas::cuda {
namespace {

/// A variable that a round has moved.
struct Move {
    double step;
    Index line;
};

/// A kernel's argument. The tasks in `chosen` are worked on, one per blockIdx.y.
struct Round {
    const SmoProblem* wholes;
    const SmoProblem* parts;  ///< The working sets.
    const Index* chosen;
    Index size;
    Index* all_slots;
    std::int8_t* all_signs;  ///< Of the working sets.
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
    const SmoProblem& whole = round.wholes[round.task()];
    Index* const slots = round.slots() + std::size_t{4} * bucket;
    const Index fresh = 2 * (turns[blockIdx.y] % 2);
    const Index kept[] = {slots[2 - fresh], slots[3 - fresh]};
    const Index period = whole.nu ? round.size / 8 : round.size / 4;
    const int excluded_sign = !whole.nu ? 0 : 2 * static_cast<int>(bucket % 2) - 1;

    double highest = -INFINITY;
    double lowest = -INFINITY;  // Negated.
    Index rising = no_index;
    Index falling = no_index;
#pragma unroll 4
    for (Index i = (whole.nu ? bucket / 2 : bucket) + lane_number() * period; i < whole.size;
         i += warp_size * period) {
        const int sign = int{whole.signs[i]};
        const SmoVariable variable = whole.variable(whole.values[i], sign);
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
__global__ void gather_working_sets(Round round, const Index* lines) {
    constexpr int together = 4;
    const SmoProblem& whole = round.wholes[round.task()];
    const SmoProblem& part = round.parts[round.task()];
    const Index* slots = round.slots();
    const Index slot = blockIdx.x;
    const Index variable = slots[slot];
    const bool empty = variable == no_index;
    if (threadIdx.x == 0) {
        round.all_signs[round.task() * round.size + slot] =
            empty ? std::int8_t{0} : whole.signs[variable];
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
        whole.kernel.apply(values);
        *reinterpret_cast<float4*>(part.table.line(slot) + first) =
            make_float4(values[0], values[1], values[2], values[3]);
    }
}

/// One block per task, one thread per slot: writes the variables back and lists those that moved.
__global__ void commit_working_sets(Round round, const Index* lines) {
    __shared__ Index warp_counts[warp_size];
    const SmoProblem& whole = round.wholes[round.task()];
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
        round.moves()[place] = {.step = step, .line = lines[blockIdx.y * round.size + slot]};
    if (slot == blockDim.x - 1) round.move_counts[round.task()] = earlier + count;
}

/// v -= sum over the moves of step * K(moved, .). One lane per variable; the warps of a block share
/// out the moves. Bound by memory bandwidth: it reads one line of the table per move.
__global__ void __launch_bounds__(block_threads) update_slopes(Round round) {
    constexpr int together = 8;
    __shared__ double sums[block_warps][warp_size];
    const SmoProblem& whole = round.wholes[round.task()];
    if (blockIdx.x * warp_size >= whole.size) return;
    const Index i = blockIdx.x * warp_size + lane_number();
    const float* column = whole.table.entries + whole.rows[min(i, whole.size - 1)];
    const std::size_t stride = whole.table.stride;
    const KernelFunction kernel = whole.kernel;
    const Move* moves = round.moves();
    const Index count = round.move_counts[round.task()];
    const unsigned warp = threadIdx.x / warp_size;

    double sum = 0;
    for (Index first = warp * together; first < count; first += block_warps * together) {
        float values[together];
#pragma unroll
        for (int k = 0; k < together; ++k) {
            values[k] = __ldg(column + moves[min(first + k, count - 1)].line * stride);
        }
        kernel.apply(values);
#pragma unroll
        for (int k = 0; k < together; ++k) {
            if (first + k < count) sum += moves[first + k].step * values[k];
        }
    }
    sums[warp][lane_number()] = sum;
    __syncthreads();
    if (warp != 0 || i >= whole.size) return;
    for (unsigned other = 1; other < block_warps; ++other) sum += sums[other][lane_number()];
    whole.slopes[i] -= sum;
}

class CudaDecomposition final : public Decomposition {
public:
    CudaDecomposition(Gpu& gpu, const TableView& table, std::span<const QpTask> tasks,
                      std::size_t size)
        : gpu_(gpu),
          size_(size),
          nu_(std::ranges::any_of(tasks, &QpTask::nu)),
          turns_(tasks.size()),
          batch_(gpu, table, tasks),
          slots_(gpu, tasks.size() * size),
          signs_(gpu, slots_.size()),
          values_(gpu, slots_.size()),
          slopes_(gpu, slots_.size()),
          matrices_(gpu, slots_.size() * size),
          moves_(gpu, slots_.size()),
          move_counts_(gpu, tasks.size()),
          progress_(zeros<QpProgress>(gpu, tasks.size())) {
        slots_.fill_bytes(0xFF);
        std::vector<SmoProblem> parts = batch_.problems();
        for (std::size_t first = 0; SmoProblem& part : parts) {
            part.table = {.entries = matrices_.data() + first * size, .stride = size};
            part.kernel.type = KernelType::precomputed;
            part.size = size;
            part.rows = nullptr;
            part.signs = signs_.data() + first;
            part.values = values_.data() + first;
            part.slopes = slopes_.data() + first;
            part.gain = round_gain;
            part.max_iterations = round_steps * size;
            first += size;
        }
        parts_ = {gpu, parts};
    }

    std::vector<Index> select(std::span<const Index> tasks) override {
        std::vector<Index> turns;
        for (const Index task : tasks) turns.push_back(turns_[task]++);
        const Array<Index> chosen(gpu_, tasks);
        const Array<Index> device_turns(gpu_, turns);
        const Array<Index> rows(gpu_, tasks.size() * size_);
        launch(renew_buckets, warp_per(size_ / 4, tasks.size()), round(chosen), device_turns.data(),
               rows.data());
        return rows.download<std::vector<Index>>();
    }

    std::vector<QpProgress> improve(std::span<const Index> tasks,
                                    std::span<const Index> lines) override {
        const Array<Index> chosen(gpu_, tasks);
        const Array<Index> device_lines(gpu_, lines);
        launch(gather_working_sets, {.blocks = dim3(size_, tasks.size())}, round(chosen),
               device_lines.data());
        solve_in_blocks(parts_.data(), chosen, size_, nu_, progress_.data());
        launch(commit_working_sets,
               {.blocks = dim3(1, tasks.size()), .threads = dim3(round_up(size_, warp_size))},
               round(chosen), device_lines.data());
        launch(update_slopes,
               {.blocks = dim3(divide_up(batch_.largest(), warp_size), tasks.size())},
               round(chosen));

        const auto all = progress_.download<std::vector<QpProgress>>();
        std::vector<QpProgress> progress;
        for (const Index task : tasks) progress.push_back(all[task]);
        return progress;
    }

    QpState state() override { return batch_.finish(); }

private:
    [[nodiscard]] Round round(const Array<Index>& chosen) const {
        return {.wholes = batch_.device_problems().data(),
                .parts = parts_.data(),
                .chosen = chosen.data(),
                .size = size_,
                .all_slots = slots_.data(),
                .all_signs = signs_.data(),
                .all_moves = moves_.data(),
                .move_counts = move_counts_.data()};
    }

    Gpu& gpu_;
    Index size_;
    bool nu_;
    std::vector<Index> turns_;
    TaskBatch batch_;
    Array<Index> slots_;
    Array<std::int8_t> signs_;
    Array<double> values_;
    Array<double> slopes_;
    Array<float> matrices_;
    Array<Move> moves_;
    Array<Index> move_counts_;
    Array<QpProgress> progress_;
    Array<SmoProblem> parts_;
};

}  // namespace

std::unique_ptr<Decomposition> make_decomposition(Gpu& gpu, const TableView& table,
                                                  std::span<const QpTask> tasks, std::size_t size) {
    return std::make_unique<CudaDecomposition>(gpu, table, tasks, size);
}

}  // namespace lexatlas::cuda
