#include "gpu/opencl/smo.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace lexatlas::opencl {
namespace {

/// A task, or a working set of one, as in kernels/problem.cl.
struct Problem {
    double positive_bound;
    double negative_bound;
    std::uint64_t first;  ///< Its place among the variables of the batch.
    KernelFunction function;
    Index size;
    Index nu;
    std::uint64_t max_iterations;
    /// The solver stops at a gap below `tolerance` or `gain` times the first.
    float tolerance;
    float gain;
};

/// A variable that a round has moved, as in kernels/decomposition.cl.
struct Move {
    double amount;
    std::uint64_t line;
};

/// The variables of several problems, in the terms of compute/ops/smo_step.hpp.
struct Variables {
    Variables(Gpu& gpu, std::size_t count)
        : columns(gpu, count), signs(gpu, count), values(gpu, count), slopes(gpu, count) {}

    void pass_to(Arguments& arguments) const {
        arguments.add(columns);
        arguments.add(signs);
        arguments.add(values);
        arguments.add(slopes);
    }

    Array<Index> columns;
    Array<std::int8_t> signs;
    Array<double> values;
    Array<double> slopes;
};

std::vector<Problem> problems_of(std::span<const QpTask> tasks) {
    std::vector<Problem> problems;
    for (std::size_t first = 0; const QpTask& task : tasks) {
        problems.push_back({.positive_bound = task.positive_bound,
                            .negative_bound = task.negative_bound,
                            .first = first,
                            .function = KernelFunction(task.kernel),
                            .size = static_cast<Index>(task.size()),
                            .nu = task.nu ? 1U : 0U,
                            .max_iterations = task.max_iterations,
                            .tolerance = static_cast<float>(task.tolerance),
                            .gain = 0});
        first += task.size();
    }
    return problems;
}

/// Tasks on the device, from their starting points on.
class TaskBatch {
public:
    TaskBatch(Gpu& gpu, std::span<const QpTask> tasks)
        : tasks_(tasks),
          places_(problems_of(tasks)),
          problems_(gpu, places_),
          variables_(gpu, tasks.empty() ? 0 : places_.back().first + places_.back().size) {
        const std::size_t count = variables_.values.size();
        Buffer<Index> columns(count);
        Buffer<std::int8_t> signs(count);
        Buffer<double> values(count);
        Buffer<double> slopes(count);
        for_each_variable([&](const QpTask& task, std::size_t i, std::size_t at) {
            columns[at] = task.variables->rows[i];
            signs[at] = task.variables->signs[i];
            values[at] = task.alpha.empty() ? 0 : signs[at] * task.alpha[i];
            slopes[at] = -signs[at] * (task.gradient.empty() ? -1 : task.gradient[i]);
        });
        variables_.columns.upload(columns);
        variables_.signs.upload(signs);
        variables_.values.upload(values);
        variables_.slopes.upload(slopes);
    }

    [[nodiscard]] const Array<Problem>& problems() const { return problems_; }
    [[nodiscard]] const Variables& variables() const { return variables_; }

    [[nodiscard]] QpState state() const {
        QpState state{.alpha = variables_.values.download(),
                      .gradient = variables_.slopes.download()};
        for_each_variable([&](const QpTask& task, std::size_t i, std::size_t at) {
            state.alpha[at] = std::abs(state.alpha[at]);
            state.gradient[at] *= -task.variables->signs[i];
        });
        return state;
    }

private:
    /// Calls `visit(task, place in the task, place in the batch)`.
    template <class Visit>
    void for_each_variable(const Visit& visit) const {
        parallel_for(tasks_.size(), [&](std::size_t t) {
            for (std::size_t i = 0; i < places_[t].size; ++i)
                visit(tasks_[t], i, places_[t].first + i);
        });
    }

    std::span<const QpTask> tasks_;
    std::vector<Problem> places_;
    Array<Problem> problems_;
    Variables variables_;
};

/// Its arrays last from round to round, since a driver is slow to allocate.
class OpenclDecomposition final : public Decomposition {
public:
    OpenclDecomposition(Gpu& gpu, const Table& table, std::span<const QpTask> tasks,
                        std::size_t size)
        : gpu_(gpu),
          table_(table),
          size_(size),
          rounds_(tasks.size()),
          batch_(gpu, tasks),
          chosen_(gpu, tasks.size()),
          turns_(gpu, tasks.size()),
          slots_(gpu, tasks.size() * size),
          exchanged_(gpu, slots_.size()),
          part_variables_(gpu, slots_.size()),
          part_lines_(gpu, slots_.size()),
          moves_(gpu, slots_.size()),
          move_counts_(gpu, tasks.size()),
          progress_(gpu, tasks.size()) {
        slots_.fill(no_index);
        std::vector<Problem> parts = problems_of(tasks);
        for (std::size_t t = 0; t < parts.size(); ++t) {
            largest_ = std::max(largest_, tasks[t].size());
            parts[t].first = t * size;
            parts[t].size = size;
            parts[t].gain = round_gain;
            parts[t].max_iterations = round_steps * size;
        }
        parts_ = {gpu, parts};
    }

    std::vector<Index> select(std::span<const Index> tasks) override {
        std::vector<Index> turns;
        for (const Index task : tasks) turns.push_back(rounds_[task]++);
        chosen_.upload(tasks);
        turns_.upload(turns);
        gpu_.run("decomposition/renew_buckets", team_per(tasks.size() * size_ / 4),
                 batch_.problems(), chosen_, tasks.size(), turns_, batch_.variables(), size_,
                 slots_, exchanged_);
        return exchanged_.download<std::vector<Index>>(0, tasks.size() * size_);
    }

    std::vector<QpProgress> improve(std::span<const Index> tasks,
                                    std::span<const Index> lines) override {
        const std::size_t count = tasks.size();
        chosen_.upload(tasks);
        exchanged_.upload(lines);
        gpu_.run("decomposition/gather", item_per(count * size_), batch_.problems(), chosen_, count,
                 batch_.variables(), size_, slots_, exchanged_, part_variables_, part_lines_);
        gpu_.run("smo/solve", group_per(count), parts_, chosen_, part_variables_, part_lines_,
                 table_, progress_);
        gpu_.run("decomposition/commit", group_per(count), batch_.problems(), chosen_,
                 batch_.variables(), size_, slots_, part_variables_, part_lines_, moves_,
                 move_counts_);
        gpu_.run("decomposition/update_slopes", item_per(count * largest_), batch_.problems(),
                 chosen_, count, largest_, batch_.variables(), size_, moves_, move_counts_, table_);
        return progress_.download<std::vector<QpProgress>>(0, count);
    }

    QpState state() override { return batch_.state(); }

private:
    Gpu& gpu_;
    const Table& table_;
    Index size_;
    std::size_t largest_ = 0;
    std::vector<Index> rounds_;
    TaskBatch batch_;
    Array<Index> chosen_;
    Array<Index> turns_;
    Array<Index> slots_;
    Array<Index> exchanged_;  ///< With the caller: the slots' rows, and then their lines.
    // The working sets.
    Array<Problem> parts_;
    Variables part_variables_;
    Array<Index> part_lines_;
    Array<Move> moves_;
    Array<Index> move_counts_;
    Array<QpProgress> progress_;
};

}  // namespace

QpResults solve_whole(Gpu& gpu, const Table& table, std::span<const QpTask> tasks) {
    const TaskBatch batch(gpu, tasks);
    const Array<Index> all(gpu, sequence(tasks.size()));
    const Array<QpProgress> progress(gpu, tasks.size());
    gpu.run("smo/solve", group_per(tasks.size()), batch.problems(), all, batch.variables(),
            batch.variables().columns, table, progress);
    return {.state = batch.state(), .progress = progress.download<std::vector<QpProgress>>()};
}

std::unique_ptr<Decomposition> make_decomposition(Gpu& gpu, const Table& table,
                                                  std::span<const QpTask> tasks, std::size_t size) {
    return std::make_unique<OpenclDecomposition>(gpu, table, tasks, size);
}

}  // namespace lexatlas::opencl
