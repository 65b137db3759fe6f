#include "svm/smo/subproblems.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "compute/schedule/sharing.hpp"
#include "core/statistics.hpp"
#include "core/strings.hpp"
#include "svm/smo/qp_solver.hpp"

namespace lexatlas {
namespace {

/// Subproblems, by number, that share a table.
using Group = std::vector<Index>;
/// By their pair of blocks.
using Groups = std::map<std::pair<Index, Index>, Group>;

/// Along a Z-curve through the pairs of classes, so that any run of them needs few classes' rows.
std::vector<Index> task_order(std::span<const Subproblem> subproblems) {
    std::vector<std::uint64_t> keys(subproblems.size());
    parallel_for(keys.size(), [&](std::size_t i) {
        for (unsigned bit = 0; bit < 32; ++bit) {
            const auto [a, b] = subproblems[i].classes;
            keys[i] |= std::uint64_t{(a >> bit & 1U) << 1 | (b >> bit & 1U)} << 2 * bit;
        }
    });
    std::vector<Index> order = sequence(keys.size());
    std::ranges::stable_sort(order, {}, [&](Index i) { return keys[i]; });
    return order;
}

Tasks tasks_of(const TrainingSet& data, std::span<const Subproblem> subproblems,
               std::span<const Index> order) {
    // SMO takes a step or two for each variable, and each step looks at all of them.
    constexpr double seconds_per_square = 2e-9;
    constexpr std::size_t most_on_one_thread = 4096;
    const double per_entry = table_work(data.vectors->host(), 1).core_seconds;
    const double table_share = per_entry * ratio(std::pow(data.size(), 2), order.size());
    Tasks tasks{.stage = "train", .gpu_cores = 150};
    std::size_t largest = 0;
    for (const Index i : order) {
        const std::size_t size = subproblems[i].examples->rows.size();
        tasks.core_seconds.push_back(table_share + seconds_per_square * std::pow(size, 2));
        largest = std::max(largest, size);
    }
    tasks.setup_core_seconds = order.size() > 1 ? per_entry * std::pow(largest, 2) : 0;
    tasks.one_thread_each = largest <= most_on_one_thread && order.size() >= thread_count();
    return tasks;
}

/// Cuts the classes into blocks, any two of which have a table that suits the device.
Groups group_by_blocks(const TrainingSet& data, std::span<const Subproblem> subproblems,
                       Device& device) {
    const KernelLimits limits = device.kernels().limits();
    const std::size_t bytes = std::min(device.free_memory() / 4 * 3, limits.shared_table);
    const auto rows_in = [](std::size_t size) {
        return static_cast<std::size_t>(std::sqrt(static_cast<double>(size) / sizeof(float)));
    };
    const std::size_t block_rows = data.size() <= rows_in(bytes)
                                       ? data.size()
                                       : rows_in(std::min(bytes, limits.block_table)) / 2;
    std::vector<Index> block_of(data.classes());
    for (std::size_t c = 1, first = 0; c < data.classes(); ++c) {
        const bool fits = data.class_starts[c + 1] - first <= block_rows;
        if (!fits) first = data.class_starts[c];
        block_of[c] = block_of[c - 1] + (fits ? 0 : 1);
    }
    Groups groups;
    for (Index i = 0; i < subproblems.size(); ++i) {
        const Index a = block_of[subproblems[i].classes[0]];
        const Index b = block_of[subproblems[i].classes[1]];
        // Pairs within a block ride along in a table that holds the block anyway.
        const Index neighbour = a > 0 ? a - 1 : std::min<Index>(1, block_of.back());
        groups[std::minmax(a, a == b ? neighbour : b)].push_back(i);
    }
    return groups;
}

/// The rows that a group needs, and its subproblems' variables in terms of them.
class GroupRows {
public:
    GroupRows(std::size_t data_size, std::span<const Subproblem> subproblems, const Group& group)
        : places_(data_size, no_index) {
        std::vector<const QpVariables*> distinct;
        for (const Index i : group) {
            for (const Index row : subproblems[i].probes) places_[row] = 0;
            if (!variables_.emplace(subproblems[i].examples.get(), nullptr).second) continue;
            distinct.push_back(subproblems[i].examples.get());
            for (const Index row : subproblems[i].examples->rows) places_[row] = 0;
        }
        for (Index row = 0; row < data_size; ++row) {
            if (places_[row] == no_index) continue;
            places_[row] = rows_.size();
            rows_.push_back(row);
        }
        const SvmType type = subproblems[group.front()].parameters->type;
        parallel_for(distinct.size(), [&](std::size_t i) {
            variables_.at(distinct[i]) = variables_of({.rows = places_of(distinct[i]->rows),
                                                       .signs = distinct[i]->signs,
                                                       .weights = distinct[i]->weights},
                                                      type);
        });
    }

    [[nodiscard]] const std::vector<Index>& rows() const { return rows_; }

    [[nodiscard]] std::vector<Index> places_of(std::vector<Index> rows) const {
        for (Index& row : rows) row = places_[row];
        return rows;
    }

    [[nodiscard]] const std::shared_ptr<const QpVariables>& variables(
        const Subproblem& subproblem) const {
        return variables_.at(subproblem.examples.get());
    }

private:
    std::vector<Index> places_;
    std::vector<Index> rows_;
    std::unordered_map<const QpVariables*, std::shared_ptr<const QpVariables>> variables_;
};

/// With examples on one side only, which a fold can leave, the answer is always that side.
std::optional<Solution> trivial_solution(const Subproblem& subproblem) {
    const std::vector<std::int8_t>& signs = subproblem.examples->signs;
    const bool two_sided = std::ranges::adjacent_find(signs, std::not_equal_to{}) != signs.end();
    if (!signs.empty() && (two_sided || !classifies(subproblem.parameters->type)))
        return std::nullopt;
    const double value = signs.empty() ? 0 : signs.front();
    return Solution{.coefficients = std::vector<double>(signs.size()),
                    .rho = -value,
                    .probe_values = std::vector<double>(subproblem.probes.size(), value)};
}

void solve_group(const TrainingSet& data, std::span<const Subproblem> subproblems,
                 const Group& group, TableLayout layout, Device& device,
                 std::vector<Solution>& solutions) {
    const GroupRows local(data.size(), subproblems, group);
    std::vector<QpTask> tasks;
    std::size_t largest = 0;
    for (const Index i : group) {
        tasks.push_back(formulate(subproblems[i], local.variables(subproblems[i]), data.targets));
        largest = std::max(largest, tasks.back().size());
    }
    const Rows rows = data.select(local.rows());
    QpSolver solver(plan_table(tasks.front().kernel, rows, rows, device.free_memory(), layout),
                    largest, device);
    solver.solve(tasks, [&](std::size_t t, auto alpha, auto gradient, const QpProgress& progress) {
        Solution& solution = solutions[group[t]] =
            interpret(subproblems[group[t]], tasks[t], data.targets, alpha, gradient);
        if (!std::isfinite(progress.last_gap) ||
            !std::isfinite(solution.objective + solution.rho)) {
            throw Error(
                "the kernel's values overflow, or leave no margin; scale the data, or "
                "change gamma, the degree or nu");
        }
        solution.iterations = progress.iterations;
        solution.converged = progress.last_gap <= tasks[t].tolerance * (1 + 1e-6);
    });

    for (const Index i : group) {
        const Subproblem& subproblem = subproblems[i];
        if (subproblem.probes.empty()) continue;
        Solution& solution = solutions[i];
        solution.probe_values = solver.evaluate(
            subproblem.parameters->kernel, local.places_of(subproblem.examples->rows),
            solution.coefficients, local.places_of(subproblem.probes));
        for (double& value : solution.probe_values) value -= solution.rho;
    }
}

std::vector<Solution> solve_batch(const TrainingSet& data, std::span<const Subproblem> subproblems,
                                  TableLayout layout, Device& device) {
    std::vector<Solution> solutions(subproblems.size());
    for (auto& [blocks, group] : group_by_blocks(data, subproblems, device)) {
        std::erase_if(group, [&](Index i) {
            std::optional<Solution> trivial = trivial_solution(subproblems[i]);
            if (trivial) solutions[i] = std::move(*trivial);
            return trivial.has_value();
        });
        if (!group.empty()) solve_group(data, subproblems, group, layout, device, solutions);
    }
    return solutions;
}

}  // namespace

std::vector<Solution> solve_subproblems(const TrainingSet& data,
                                        std::span<const Subproblem> subproblems, Context& context) {
    if (subproblems.empty()) return {};
    const auto gamma_of = [](const Subproblem& one) { return one.parameters->kernel.gamma; };
    const TableLayout layout =
        best_layout(std::ranges::max_element(subproblems, {}, gamma_of)->parameters->kernel,
                    data.vectors->host());
    const std::vector<Index> order = task_order(subproblems);
    std::vector<Solution> found =
        joined(share(tasks_of(data, subproblems, order), context, [&](Batch batch, Device& device) {
            std::vector<Subproblem> some;
            some.reserve(batch.size());
            for (const Index i : std::span(order).subspan(batch.first, batch.size()))
                some.push_back(subproblems[i]);
            return solve_batch(data, some, layout, device);
        }));
    std::vector<Solution> solutions(found.size());
    for (std::size_t task = 0; task < found.size(); ++task)
        solutions[order[task]] = std::move(found[task]);
    if (const std::size_t stopped = std::ranges::count(solutions, false, &Solution::converged)) {
        context.journal.warn(
            fmt::format("{} of {} reached the limit on iterations before converging; scale "
                        "the data, lower C, or raise the tolerance",
                        stopped, counted(solutions.size(), "sub-problem")));
    }
    return solutions;
}

}  // namespace lexatlas
