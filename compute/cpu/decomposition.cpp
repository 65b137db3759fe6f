#include "compute/cpu/decomposition.hpp"

#include <tbb/enumerable_thread_specific.h>

#include "core/parallel.hpp"

namespace lexatlas::cpu {
namespace {

/// A variable that a round has moved.
struct Move {
    Index line;
    double step;
};

struct LargeTask {
    SmoProblem point;
    std::vector<Index> slots;
    std::size_t rounds = 0;
};

class CpuDecomposition final : public Decomposition {
public:
    CpuDecomposition(const TableView& table, std::span<const QpTask> tasks, std::size_t size)
        : table_(table), tasks_(tasks), size_(size), states_(tasks.size()) {
        parallel_for(tasks.size(), [&](std::size_t t) {
            SmoProblem& point = states_[t].point = starting_point(tasks[t]);
            point.columns.resize(round_up(tasks[t].size(), simd::padding), point.columns.front());
            point.slopes.resize(point.columns.size());
            states_[t].slots.assign(size, no_index);
        });
    }

    std::vector<Index> select(std::span<const Index> tasks) override {
        std::vector<Index> rows(tasks.size() * size_);
        parallel_for(tasks.size(), [&](std::size_t i) {
            LargeTask& state = states_[tasks[i]];
            renew(tasks_[tasks[i]], state);
            std::ranges::transform(state.slots, &rows[i * size_], [&](Index variable) {
                return variable == no_index ? no_index : state.point.columns[variable];
            });
        });
        return rows;
    }

    std::vector<QpProgress> improve(std::span<const Index> tasks,
                                    std::span<const Index> lines) override {
        std::vector<QpProgress> progress(tasks.size());
        parallel_for(tasks.size(), [&](std::size_t i) {
            std::vector<Move> moves;
            progress[i] = solve_working_set(tasks[i], lines.subspan(i * size_, size_), moves);
            update_slopes(tasks_[tasks[i]].kernel, moves, states_[tasks[i]].point);
        });
        return progress;
    }

    QpState state() override {
        QpState state;
        for (std::size_t t = 0; t < tasks_.size(); ++t) {
            const std::size_t first = state.alpha.size();
            state.alpha.resize(first + tasks_[t].size());
            state.gradient.resize(state.alpha.size());
            store_point(states_[t].point, tasks_[t], first, state);
        }
        return state;
    }

private:
    /// Slots 4b to 4b + 3 are bucket b's: two pairs of (rising, falling), renewed in turn.
    void renew(const QpTask& task, LargeTask& state) const {
        const std::size_t buckets = size_ / 4;
        const std::size_t fresh = 2 * (state.rounds++ % 2);
        std::vector<double> highest(buckets, -INFINITY);
        std::vector<double> lowest(buckets, INFINITY);
        for (std::size_t b = 0; b < buckets; ++b)
            std::fill_n(&state.slots[4 * b + fresh], 2, no_index);
        const std::size_t period = task.nu ? buckets / 2 : buckets;
        for (Index i = 0, phase = 0; i < task.size();
             ++i, phase = phase + 1 == period ? 0 : phase + 1) {
            const SmoVariable& variable = state.point.variables[i];
            const double slope = state.point.slopes[i];
            const std::size_t b = task.nu ? 2 * phase + (variable.lower < 0 ? 1 : 0) : phase;
            const bool rises = slope > highest[b] && variable.can_rise();
            const bool falls = slope < lowest[b] && variable.can_fall();
            if (!rises && !falls) continue;
            Index* const slots = &state.slots[4 * b];
            if (slots[2 - fresh] == i || slots[3 - fresh] == i) continue;
            if (rises) std::tie(highest[b], slots[fresh]) = std::pair(slope, i);
            if (falls) std::tie(lowest[b], slots[fresh + 1]) = std::pair(slope, i);
        }
        for (std::size_t at = fresh; at < size_; at += 4) {
            if (state.slots[at + 1] == state.slots[at]) state.slots[at + 1] = no_index;
        }
    }

    QpProgress solve_working_set(Index task, std::span<const Index> lines,
                                 std::vector<Move>& moves) {
        SmoProblem& point = states_[task].point;
        SmoProblem part;
        std::vector<Index> members;
        for (std::size_t slot = 0; slot < size_; ++slot) {
            const Index variable = states_[task].slots[slot];
            if (variable == no_index) continue;
            members.push_back(variable);
            part.lines.push_back(lines[slot]);
            part.columns.push_back(point.columns[variable]);
            part.variables.push_back(point.variables[variable]);
            part.slopes.push_back(point.slopes[variable]);
        }
        if (members.empty()) return {.first_gap = INFINITY, .last_gap = INFINITY};
        const QpProgress progress =
            solvers_.local().solve(table_, tasks_[task], round_gain, round_steps * size_, part);
        for (std::size_t k = 0; k < members.size(); ++k) {
            SmoVariable& variable = point.variables[members[k]];
            const double step = part.variables[k].value - variable.value;
            if (step != 0) moves.push_back({.line = part.lines[k], .step = step});
            variable = part.variables[k];
        }
        return progress;
    }

    /// v -= sum over the moves of step * K(moved, .), on all threads, a piece of v each.
    void update_slopes(const Kernel& kernel, std::span<const Move> moves, SmoProblem& point) const {
        constexpr std::size_t piece = 1024;
        parallel_for(divide_up(point.slopes.size(), piece), [&](std::size_t number) {
            const std::size_t first = number * piece;
            const std::size_t count = std::min(piece, point.slopes.size() - first);
            const std::span columns(&point.columns[first], count);
            const bool consecutive = std::ranges::adjacent_find(columns, [](Index a, Index b) {
                                         return b != a + 1;
                                     }) == columns.end();
            std::array<float, piece> values{};
            for (const Move& move : moves) {
                simd::kernel_values(kernel, table_.line(move.line) + (consecutive ? columns[0] : 0),
                                    consecutive ? nullptr : columns.data(), count, values.data());
                simd::add_scaled_wide(-move.step, values.data(), count, &point.slopes[first]);
            }
        });
    }

    TableView table_;
    std::span<const QpTask> tasks_;
    std::size_t size_;
    std::vector<LargeTask> states_;
    tbb::enumerable_thread_specific<SmoSolver> solvers_;
};

}  // namespace

std::unique_ptr<Decomposition> make_decomposition(const TableView& table,
                                                  std::span<const QpTask> tasks, std::size_t size) {
    return std::make_unique<CpuDecomposition>(table, tasks, size);
}

}  // namespace lexatlas::cpu
