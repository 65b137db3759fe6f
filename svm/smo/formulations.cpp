#include "svm/smo/formulations.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lexatlas {
namespace {

/// p_i of the dual.
double linear_term(const Subproblem& subproblem, std::span<const double> targets, std::size_t i) {
    const SvmParameters& parameters = *subproblem.parameters;
    if (!regresses(parameters.type)) return parameters.type == SvmType::c_svc ? -1 : 0;
    const std::vector<Index>& rows = subproblem.examples->rows;
    const double margin = parameters.type == SvmType::epsilon_svr ? parameters.epsilon : 0;
    return i < rows.size() ? margin - targets[rows[i]] : margin + targets[rows[i - rows.size()]];
}

double bound_of(const QpTask& task, std::size_t i) {
    const QpVariables& variables = *task.variables;
    return task.bound(variables.signs[i]) * (variables.weights.empty() ? 1 : variables.weights[i]);
}

double total_weight(const QpVariables& examples) {
    if (examples.weights.empty()) return static_cast<double>(examples.rows.size());
    return std::accumulate(examples.weights.begin(), examples.weights.end(), 0.0);
}

/// Fills the first variables of each sign to their bound, until they sum to `total`.
std::vector<double> packed_start(const QpTask& task, double total) {
    std::vector<double> alpha;
    std::array left{total, total};
    for (const std::int8_t sign : task.variables->signs) {
        double& rest = left[sign > 0 ? 0 : 1];
        alpha.push_back(std::min(rest, bound_of(task, alpha.size())));
        rest -= alpha.back();
    }
    return alpha;
}

/// The common value of y * gradient at the free variables of the given sign (0: either), or the
/// middle of its range where none is free.
double threshold(const QpTask& task, std::span<const double> alpha,
                 std::span<const double> gradient, int only_sign) {
    double upper = INFINITY;
    double lower = -INFINITY;
    double sum = 0;
    double free = 0;
    for (std::size_t i = 0; i < task.size(); ++i) {
        const int sign = task.variables->signs[i] > 0 ? 1 : -1;
        if (sign == -only_sign) continue;
        const double value = sign * gradient[i];
        if (alpha[i] > 0 && alpha[i] < bound_of(task, i)) {
            sum += value;
            ++free;
        } else if ((alpha[i] > 0) == (sign > 0)) {
            lower = std::max(lower, value);
        } else {
            upper = std::min(upper, value);
        }
    }
    if (free > 0) return sum / free;
    if (std::isinf(upper) || std::isinf(lower)) return std::isinf(upper) ? lower : upper;
    return (upper + lower) / 2;
}

}  // namespace

std::shared_ptr<const QpVariables> variables_of(const QpVariables& examples, SvmType type) {
    auto variables = std::make_shared<QpVariables>(examples);
    if (regresses(type)) {
        variables->rows.insert(variables->rows.end(), examples.rows.begin(), examples.rows.end());
        variables->weights.insert(variables->weights.end(), examples.weights.begin(),
                                  examples.weights.end());
        variables->signs.resize(variables->rows.size(), -1);
    }
    return variables;
}

QpTask formulate(const Subproblem& subproblem, std::shared_ptr<const QpVariables> variables,
                 std::span<const double> targets) {
    const SvmParameters& parameters = *subproblem.parameters;
    const SvmType type = parameters.type;
    QpTask task{.variables = std::move(variables),
                .kernel = parameters.kernel,
                .nu = type == SvmType::nu_svc || type == SvmType::nu_svr,
                .tolerance = parameters.tolerance};
    task.max_iterations = std::max(task.max_iterations, 100 * task.size());
    if (parameters.max_iterations > 0) task.max_iterations = parameters.max_iterations;
    if (type == SvmType::c_svc) {
        task.positive_bound = parameters.cost_of(subproblem.classes[0]);
        task.negative_bound = parameters.cost_of(subproblem.classes[1]);
        return task;
    }
    if (regresses(type)) task.positive_bound = task.negative_bound = parameters.cost;

    const double mass = parameters.nu * task.positive_bound * total_weight(*subproblem.examples);
    if (type != SvmType::epsilon_svr) task.alpha = packed_start(task, task.nu ? mass / 2 : mass);
    for (std::size_t i = 0; i < task.size(); ++i)
        task.gradient.push_back(linear_term(subproblem, targets, i));
    return task;
}

Solution interpret(const Subproblem& subproblem, const QpTask& task,
                   std::span<const double> targets, std::span<const double> alpha,
                   std::span<const double> gradient) {
    const SvmType type = subproblem.parameters->type;
    const std::size_t count = subproblem.examples->rows.size();
    Solution solution{.coefficients = std::vector<double>(count)};
    for (std::size_t i = 0; i < task.size(); ++i) {
        solution.coefficients[i < count ? i : i - count] += task.variables->signs[i] * alpha[i];
        solution.objective += alpha[i] * (gradient[i] + linear_term(subproblem, targets, i)) / 2;
    }
    double mass = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const double size = std::abs(solution.coefficients[i]);
        mass += size;
        solution.support_vectors += size > 0 ? 1 : 0;
        solution.bounded += size > 0 && size >= bound_of(task, i) ? 1 : 0;
    }
    if (!task.nu) {
        solution.rho = threshold(task, alpha, gradient, 0);
        solution.equivalent = mass / (task.positive_bound * total_weight(*subproblem.examples));
        return solution;
    }

    const double positive = threshold(task, alpha, gradient, 1);
    const double negative = threshold(task, alpha, gradient, -1);
    const double margin = (positive - negative) / 2;
    solution.rho = (positive + negative) / 2;
    solution.equivalent = -margin;
    if (type == SvmType::nu_svc) {
        // Scaled so that the margin is 1, as in C-SVC.
        for (double& coefficient : solution.coefficients) coefficient /= margin;
        solution.rho /= margin;
        solution.objective /= margin * margin;
        solution.equivalent = 1 / margin;
    }
    return solution;
}

}  // namespace lexatlas
