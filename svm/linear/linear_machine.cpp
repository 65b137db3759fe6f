#include "svm/linear/linear_machine.hpp"

#include <cmath>
#include <numeric>

namespace lexatlas {
namespace {

using LinearMethod = LinearMachine::Method;

Index positive_class(const LinearMachine& machine, std::size_t output) {
    return machine.outputs() == 1 ? 1 : output;
}

std::vector<double> costs_with_class_weights(const LinearMachine& machine) {
    std::vector<double> costs = machine.costs;
    for (std::size_t i = 0; i < machine.classes.size(); ++i)
        costs[i] *= machine.class_weights[machine.classes[i]];
    return costs;
}

std::vector<Goal> goals_of(const LinearMachine& machine, std::size_t output) {
    std::vector<Goal> goals;
    goals.reserve(machine.costs.size());
    for (const double value : machine.values) {
        goals.push_back({.lower = value - machine.epsilon,
                         .upper = value + machine.epsilon,
                         .cost = machine.costs[goals.size()]});
    }
    for (const Index own : machine.classes) {
        const bool positive = own == positive_class(machine, output);
        const double cost = machine.costs[goals.size()] *
                            (positive || machine.outputs() == 1 ? machine.class_weights[own] : 1);
        goals.push_back(positive ? Goal{.lower = 1, .upper = INFINITY, .cost = cost}
                                 : Goal{.lower = -INFINITY, .upper = -1, .cost = cost});
    }
    return goals;
}

/// The tolerance means what it does in LIBLINEAR.
Stopping stopping_of(const LinearMachine& machine, std::span<const Goal> goals,
                     std::uint64_t seed) {
    const bool classifies = machine.values.empty();
    const bool dual = machine.method == LinearMethod::dual;
    Stopping stopping{.tolerance = machine.tolerance,
                      .relative = !(classifies && dual),
                      .max_iterations = machine.max_iterations,
                      .seed = seed};
    if (classifies && !dual) {
        // The gradient at the start is mostly the larger side's.
        const auto positives = static_cast<double>(std::ranges::count(goals, 1, &Goal::lower));
        const auto all = static_cast<double>(goals.size());
        stopping.tolerance *= std::max(std::min(positives, all - positives), 1.0) / all;
    }
    return stopping;
}

void solve_jointly(const LinearMachine& machine, const BiasedRows& rows, std::uint64_t seed,
                   LinearWeights& all) {
    auto [weights, iterations] = descend_jointly(
        rows, machine.classes, machine.class_weights.size(), costs_with_class_weights(machine),
        {.tolerance = machine.tolerance, .max_iterations = machine.max_iterations, .seed = seed});
    if (machine.outputs() > 1) {
        all.values = std::move(weights);
    } else {
        for (std::size_t j = 0; j < rows.width(); ++j)
            all.values[j] = weights[2 * j + 1] - weights[2 * j];
    }
    all.iterations = iterations;
}

void solve_one_by_one(const LinearMachine& machine, const BiasedRows& rows, std::uint64_t seed,
                      LinearWeights& all) {
    const SparseMatrix columns =
        machine.method == LinearMethod::l1 ? rows.columns() : SparseMatrix();
    const auto descend = [&](std::span<const Goal> goals) {
        const Stopping stopping = stopping_of(machine, goals, seed);
        if (machine.method == LinearMethod::l1) return descend_to_sparse(columns, goals, stopping);
        if (machine.method == LinearMethod::primal) return descend_by_newton(rows, goals, stopping);
        return descend_in_dual(rows, goals, machine.squared, stopping);
    };
    std::vector<std::size_t> iterations(machine.outputs());
    parallel_tasks(machine.outputs(), [&](std::size_t k) {
        const Hyperplanes found = descend(goals_of(machine, k));
        for (std::size_t j = 0; j < rows.width(); ++j)
            all.values[j * machine.outputs() + k] = found.weights[j];
        iterations[k] = found.iterations;
    });
    all.iterations = std::ranges::max(iterations);
}

/// Whether it is a `LinearTask`, with a tolerance that single precision can certify.
bool is_linear_task(const LinearMachine& machine) {
    const bool same_costs =
        machine.outputs() == 1 ||
        std::ranges::all_of(machine.class_weights, [](double weight) { return weight == 1; });
    return machine.values.empty() && same_costs && machine.constant == 1 && machine.squared &&
           (machine.method == LinearMethod::dual || machine.method == LinearMethod::primal) &&
           machine.tolerance >= 1e-5 && machine.max_iterations > 0;
}

/// The CPU's `LinearOps` descend in the dual for 16 outputs at a time. Their passes grow with
/// cost |x|^2, where Newton's steps do not.
bool suits_lanes(const LinearMachine& machine, const BiasedRows& rows) {
    double stiffness = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) stiffness += machine.costs[i] * rows.square(i);
    return machine.outputs() >= 4 && rows.nonzeros() >= 100'000 &&
           (machine.method == LinearMethod::dual ||
            stiffness <= 16 * static_cast<double>(rows.size()));
}

void solve_as_task(const LinearMachine& machine, Device& device, std::uint64_t seed,
                   LinearWeights& all) {
    SparseMatrix classes{.width = machine.class_weights.size()};
    for (const Index own : machine.classes) {
        classes.push(own, 1);
        classes.end_row();
    }
    const std::vector<double> costs = costs_with_class_weights(machine);
    const std::vector<float> weights(costs.begin(), costs.end());
    LinearTask task{.features = Features::of(machine.rows),
                    .classes = &classes,
                    .weights = weights,
                    .tolerance = machine.tolerance,
                    .max_iterations = machine.max_iterations,
                    .seed = seed};
    const std::size_t outputs = machine.outputs();
    for (std::size_t k = 0; k < outputs; ++k)
        task.columns.push_back({.positive_class = positive_class(machine, k), .cost = 1});
    const LinearFit fit = device.linear().fit(task);
    for (std::size_t first = 0; const SparseMatrix& block : fit.blocks) {
        parallel_for(block.rows(), [&](std::size_t j) {
            const auto [columns, values] = block.row(j);
            for (std::size_t at = 0; at < columns.size(); ++at)
                all.values[j * outputs + first + columns[at]] = values[at];
        });
        first += block.width;
    }
    all.iterations = std::ranges::max(fit.iterations);
}

}  // namespace

LinearWeights solve(const LinearMachine& machine, Context& context) {
    const BiasedRows rows(machine.rows->host(), machine.constant);
    const bool is_task = is_linear_task(machine);
    const Work work{
        .core_seconds =
            2e-7 * static_cast<double>(rows.nonzeros() * divide_up(machine.outputs(), 16)),
        .gpu_cores = is_task ? 60.0 : 0,
        .roles = {machine.rows->shape().dense ? Role::dense_linear : Role::sparse_linear}};
    return context.coordinator.run("train", work, [&](Device& device) {
        LinearWeights all{.values = std::vector<double>(rows.width() * machine.outputs())};
        if (is_task && (&device != &context.coordinator.cpu() || suits_lanes(machine, rows))) {
            solve_as_task(machine, device, context.seed, all);
        } else if (machine.method == LinearMethod::crammer_singer) {
            solve_jointly(machine, rows, context.seed, all);
        } else {
            solve_one_by_one(machine, rows, context.seed, all);
        }
        for (double& bias : std::span(all.values).last(machine.outputs())) bias *= machine.constant;
        if (!std::ranges::all_of(all.values, [](double value) { return std::isfinite(value); }))
            throw Error("the values overflow; scale the data, or lower C");
        return all;
    });
}

}  // namespace lexatlas
