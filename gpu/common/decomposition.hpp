#pragma once

#include "gpu/common/task_batch.hpp"

namespace lexatlas::gpu {

/// A variable that a round has moved. opencl/kernels/decomposition.cl has the same layout.
struct Move {
    double step;  ///< CUDA keeps its `Number` in these bytes.
    Index line;
};

/// A round of a large task: the whole chip selects a working set and gathers its kernel matrix,
/// which then sits in the L2 cache; one block solves it; and the whole chip updates the slopes.
/// The arrays last from round to round, since some drivers are slow to allocate.
class GpuDecomposition : public Decomposition {
public:
    /// Each task draws on one in `sharers` of its variables.
    GpuDecomposition(Runtime& gpu, const Table& table, std::span<const QpTask> tasks, Index size,
                     Index sharers = 1)
        : size_(size),
          sharers_(sharers),
          rounds_(tasks.size()),
          batch_(gpu, table, tasks),
          chosen_(gpu, tasks.size()),
          turns_(gpu, tasks.size()),
          slots_(gpu, tasks.size() * size),
          exchanged_(gpu, slots_.size()),
          matrices_{.width = size, .stride = size, .entries = {gpu, slots_.size() * size}},
          parts_{.gpu = gpu,
                 .table = matrices_,
                 .any_nu = batch_.problems().any_nu,
                 .signs = {gpu, slots_.size()},
                 .weights = {gpu, batch_.problems().weights.size() > 0 ? slots_.size() : 0},
                 .values = {gpu, slots_.size()},
                 .slopes = {gpu, slots_.size()}},
          moves_(gpu, slots_.size()),
          move_counts_(gpu, tasks.size()) {
        slots_.fill(no_index);
        std::vector<Problem> parts = batch_.list();
        for (std::size_t t = 0; t < parts.size(); ++t) {
            largest_ = std::max(largest_, tasks[t].size());
            parts[t].first_variable = parts[t].first_value = t * size;
            parts[t].kernel.type = KernelType::precomputed;
            parts[t].size = size;
            parts[t].gain = round_gain;
            parts[t].max_iterations = round_steps * size;
        }
        parts_.list = {gpu, parts};
    }

    std::vector<Index> select(std::span<const Index> tasks) override {
        chosen_.upload(tasks);
        renew(tasks);
        return exchanged_.download<std::vector<Index>>(0, tasks.size() * size_);
    }

    std::vector<QpProgress> improve(std::span<const Index> tasks,
                                    std::span<const Index> lines) override {
        chosen_.upload(tasks);
        exchanged_.upload(lines);
        advance(tasks, 0);
        return progress_in(0, tasks);
    }

    std::vector<std::vector<QpProgress>> run_rounds(std::span<const Index> tasks,
                                                    std::size_t rounds) override {
        chosen_.upload(tasks);
        for (std::size_t round = 0; round < rounds; ++round) {
            renew(tasks);
            advance(tasks, round);
        }
        std::vector<std::vector<QpProgress>> progress(rounds);
        for (std::size_t round = 0; round < rounds; ++round)
            progress[round] = progress_in(round, tasks);
        return progress;
    }

    QpState state() override { return batch_.finish(); }

    /// Sharers deal out the variables afresh after so many rounds.
    static constexpr Index rounds_per_deal = 4;

protected:
    [[nodiscard]] const Problems& wholes() const { return batch_.problems(); }
    virtual void end_round() {}

private:
    void renew(std::span<const Index> tasks) {
        if (sharers_ > 1 && rounds_.front() % rounds_per_deal == 0) slots_.fill(no_index);
        std::vector<Index> turns;
        for (const Index task : tasks) turns.push_back(rounds_[task]++);
        turns_.upload(turns);
        renew_working_sets(tasks.size());
    }

    void advance(std::span<const Index> tasks, std::size_t round) {
        if (round == progress_.size())
            progress_.push_back(zeros<QpProgress>(parts_.gpu, rounds_.size()));
        gather_working_sets(tasks.size());
        parts_.solve(chosen_, tasks.size(), size_, progress_[round]);
        commit_working_sets(tasks.size());
        end_round();
    }

    [[nodiscard]] std::vector<QpProgress> progress_in(std::size_t round,
                                                      std::span<const Index> tasks) const {
        const auto all = progress_[round].download<std::vector<QpProgress>>();
        std::vector<QpProgress> progress;
        for (const Index task : tasks) progress.push_back(all[task]);
        return progress;
    }

    // The back end's launches, on the first `count` tasks in `chosen_`.

    /// The arrays below, as its kernels take them.
    [[nodiscard]] auto round() const;
    void renew_working_sets(std::size_t count);
    void gather_working_sets(std::size_t count);
    /// Writes the values back, and updates all slopes by those that moved.
    void commit_working_sets(std::size_t count);

    Index size_;
    Index sharers_;
    std::size_t largest_ = 0;
    std::vector<Index> rounds_;
    TaskBatch batch_;
    Array<Index> chosen_;
    Array<Index> turns_;
    Array<Index> slots_;      ///< Tasks x size: the variable in each, or `no_index`.
    Array<Index> exchanged_;  ///< With the caller: the slots' rows, and then their lines.
    Table matrices_;
    Problems parts_;  ///< The working sets.
    Array<Move> moves_;
    Array<Index> move_counts_;
    std::vector<Array<QpProgress>> progress_;  ///< For each of the rounds that run together.
};

/// The back end's, for `KernelTable::decompose_widely`.
std::unique_ptr<Decomposition> make_wide_decomposition(Runtime& gpu, const Table& table,
                                                       std::span<const QpTask> copies, Index size);

}  // namespace lexatlas::gpu
