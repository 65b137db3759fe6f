#pragma once

#include <functional>
#include <span>

#include "svm/kernel/tables.hpp"

namespace lexatlas {

/// Solves quadratic programs over the rows of one kernel table, in the memory that a device has.
class QpSolver {
public:
    /// Called once for each task, on any thread.
    using Sink = std::function<void(std::size_t task, std::span<const double> alpha,
                                    std::span<const double> gradient, const QpProgress& progress)>;

    /// `largest_task` is in variables.
    QpSolver(TableSpec spec, std::size_t largest_task, Device& device);

    /// Small tasks are solved whole, all at once. Large ones, and all where the table does not fit,
    /// go by working sets.
    void solve(std::vector<QpTask> tasks, const Sink& sink);

    /// At each of `places`: sum over i of coefficients[i] K(rows[i], place).
    std::vector<double> evaluate(const Kernel& kernel, std::span<const Index> rows,
                                 std::span<const double> coefficients,
                                 std::span<const Index> places);

private:
    void add_quadratic_gradient(QpTask& task);
    [[nodiscard]] std::size_t task_bytes(const QpTask& task, bool whole) const;
    QpResults solve_whole(std::span<const QpTask> tasks);
    /// Per round and task.
    using Rounds = std::vector<std::vector<QpProgress>>;
    /// One, or `several` where that saves waiting.
    Rounds take_rounds(Decomposition& decomposition, std::span<const Index> tasks, bool several);
    [[nodiscard]] std::size_t most_steps_together() const;
    /// Brings a lone task near its optimum with several working sets at once. Returns the steps.
    std::uint64_t approach(QpTask& task);
    QpResults solve_by_parts(std::span<const QpTask> tasks);

    KernelLimits limits_;
    std::size_t rows_;
    std::size_t task_memory_ = 0;
    std::size_t working_set_ = 0;
    std::size_t first_lines_ = 0;
    std::unique_ptr<KernelTable> table_;
    std::unique_ptr<LineCache> cache_;
};

}  // namespace lexatlas
