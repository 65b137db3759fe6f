#pragma once

#include <algorithm>
#include <unordered_map>

#include "gpu/common/table.hpp"

namespace lexatlas::gpu {

/// A task, or a working set of one. opencl/kernels/problem.cl has the same layout.
struct Problem {
    double positive_bound;
    double negative_bound;
    std::uint64_t first_variable;  ///< Its place among the rows, signs and weights,
    std::uint64_t first_value;     ///< and among the values and slopes.
    KernelFunction kernel;
    Index size;
    Index nu;
    Index has_gradient;  ///< Else it starts from -1.
    /// The solver stops after so many steps, or at a gap below `tolerance` or `gain` times the
    /// first.
    Index max_iterations;
    float tolerance;
    float gain;
};

/// Problems in device memory, in the terms of compute/ops/smo_step.hpp.
struct Problems {
    Runtime& gpu;
    const Table& table;
    bool any_nu;
    Array<Problem> list{};
    /// Each variable's line and column. Empty: its own number, in the square of the table that
    /// starts at line `first_value`.
    Array<Index> rows{};
    Array<std::int8_t> signs{};  ///< 0 marks an empty slot.
    Array<float> weights{};      ///< Empty: all are 1.
    Array<double> values{};
    Array<double> slopes{};

    // The back end's launches.

    /// The most variables that `solve` takes.
    static std::size_t largest_size(const Runtime& gpu);
    /// Solves the first `count` of `chosen`, none larger than `largest`, each into its own place.
    void solve(const Array<Index>& chosen, std::size_t count, std::size_t largest,
               const Array<QpProgress>& progress) const;
    /// (a, gradient) <-> (y a, -y gradient), which is its own inverse.
    void multiply_by_signs(bool starting) const;
};

/// Tasks on the device, from their starting points on.
class TaskBatch {
public:
    TaskBatch(Runtime& gpu, const Table& table, std::span<const QpTask> tasks)
        : problems_{.gpu = gpu,
                    .table = table,
                    .any_nu = std::ranges::any_of(tasks, [](auto& task) { return task.nu; })} {
        // The cells of a grid search share their variables, which are then copied once.
        std::unordered_map<const QpVariables*, std::size_t> places;
        QpVariables all;
        std::size_t total = 0;
        for (const QpTask& task : tasks) {
            const auto [place, is_new] = places.emplace(task.variables.get(), all.rows.size());
            if (is_new) append(*task.variables, all);
            list_.push_back(problem_of(task, place->second, total));
            total += task.size();
        }
        if (!all.weights.empty()) all.weights.resize(all.rows.size(), 1);
        problems_.list = {gpu, list_};
        problems_.rows = {gpu, all.rows};
        problems_.signs = {gpu, all.signs};
        problems_.weights = {gpu, all.weights};
        problems_.values = zeros<double>(gpu, total);
        problems_.slopes = {gpu, total};
        for (std::size_t t = 0; t < tasks.size(); ++t) {
            problems_.values.upload(tasks[t].alpha, list_[t].first_value);
            problems_.slopes.upload(tasks[t].gradient, list_[t].first_value);
        }
        problems_.multiply_by_signs(true);
    }

    [[nodiscard]] const std::vector<Problem>& list() const { return list_; }
    [[nodiscard]] const Problems& problems() const { return problems_; }

    /// The present points as LIBSVM's alpha and gradient. The batch is spent afterwards.
    [[nodiscard]] QpState finish() const {
        problems_.multiply_by_signs(false);
        return {.alpha = problems_.values.download(), .gradient = problems_.slopes.download()};
    }

private:
    static void append(const QpVariables& more, QpVariables& all) {
        if (!more.weights.empty()) all.weights.resize(all.rows.size(), 1);
        all.rows.insert(all.rows.end(), more.rows.begin(), more.rows.end());
        all.signs.insert(all.signs.end(), more.signs.begin(), more.signs.end());
        all.weights.insert(all.weights.end(), more.weights.begin(), more.weights.end());
    }

    static Problem problem_of(const QpTask& task, std::size_t variable, std::size_t value) {
        return {.positive_bound = task.positive_bound,
                .negative_bound = task.negative_bound,
                .first_variable = variable,
                .first_value = value,
                .kernel = KernelFunction::of(task.kernel),
                .size = static_cast<Index>(task.size()),
                .nu = task.nu ? 1U : 0U,
                .has_gradient = task.gradient.empty() ? 0U : 1U,
                .max_iterations =
                    static_cast<Index>(std::min<std::size_t>(task.max_iterations, UINT32_MAX)),
                .tolerance = static_cast<float>(task.tolerance),
                .gain = 0};
    }

    std::vector<Problem> list_;
    Problems problems_;
};

}  // namespace lexatlas::gpu
