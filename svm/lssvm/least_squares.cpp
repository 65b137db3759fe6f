#include "svm/lssvm/least_squares.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "compute/schedule/sharing.hpp"
#include "core/names.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "svm/kernel/cholesky.hpp"
#include "svm/kernel/kernel_matrix.hpp"
#include "svm/kernel/tables.hpp"

namespace lexatlas {
namespace {

std::size_t direct_bytes(std::size_t examples) {
    return examples * examples * 10;
}

bool is_finite(const LeastSquaresFit& fit) {
    return std::ranges::all_of(fit.biases, [](double bias) { return std::isfinite(bias); });
}

/// With H = K + diag(ridge) and e = inverse(H) 1: b = e . y / e . 1, and a = inverse(H) y - b e.
/// Leaving example i out misses its target by a_i / (inverse(H)_ii - e_i^2 / e . 1) (Cawley 2006).
LeastSquaresFit solve_directly(const LeastSquares& problem, Device& device) {
    const std::size_t size = problem.size();
    if (direct_bytes(size) > device.free_memory()) {
        throw DeviceError(fmt::format(
            "Cholesky's method needs {} on the {}, which has {}; use --method cg",
            format_bytes(direct_bytes(size)), device.name(), format_bytes(device.free_memory())));
    }
    DenseOps& ops = device.dense();
    DoubleMatrix matrix = ops.make(size, size, {});
    KernelMatrix(problem.kernel, problem.vectors, problem.vectors, SIZE_MAX, device)
        .evaluate(sequence(size), matrix);
    ops.change_diagonal(matrix, 1, problem.ridge);
    const Cholesky factor(std::move(matrix), ops);

    const std::vector<double> ones = factor.solve(std::vector<double>(size, 1));
    const double total = std::accumulate(ones.begin(), ones.end(), 0.0);
    const std::vector<double> diagonal =
        problem.leave_one_out ? factor.inverse_diagonal() : std::vector<double>();
    LeastSquaresFit fit{.coefficients = factor.solve(problem.targets)};
    for (std::size_t first = 0; first < problem.targets.size(); first += size) {
        const double bias = fit.biases.emplace_back(
            std::inner_product(ones.begin(), ones.end(), &problem.targets[first], 0.0) / total);
        for (std::size_t i = 0; i < size; ++i) {
            const double coefficient = fit.coefficients[first + i] -= bias * ones[i];
            if (problem.leave_one_out)
                fit.left_out.push_back(problem.targets[first + i] -
                                       coefficient / (diagonal[i] - ones[i] * ones[i] / total));
        }
    }
    return fit;
}

LeastSquaresFit solve_by_best_method(const LeastSquares& problem, Device& device) {
    const bool direct =
        problem.leave_one_out || direct_method_fits(problem.size(), device.free_memory());
    const Method method = problem.method.value_or(direct ? Method::cholesky : Method::cg);
    if (method != Method::cholesky) return solve_iteratively(problem, method, device);
    // A sigmoid kernel's matrix need not have a factor.
    LeastSquaresFit exact = solve_directly(problem, device);
    if (is_finite(exact) || problem.method || problem.leave_one_out) return exact;
    return solve_iteratively(problem, Method::cg, device);
}

}  // namespace

bool direct_method_fits(std::size_t examples, std::size_t memory) {
    constexpr std::size_t most_examples = 8000;
    return examples <= most_examples && direct_bytes(examples) <= memory;
}

Work work_of(const LeastSquares& problem) {
    constexpr double seconds_per_operation = 2e-11;
    constexpr double usual_iterations = 100;
    const auto size = static_cast<double>(problem.size());
    const double table = table_work(problem.vectors->host(), size * size).core_seconds;
    const bool small = problem.method.value_or(direct_method_fits(problem.size(), SIZE_MAX)
                                                   ? Method::cholesky
                                                   : Method::cg) == Method::cholesky;
    return {.core_seconds = small ? table + seconds_per_operation * size * size * size
                                  : usual_iterations * table,
            .roles = {Role::dense_algebra},
            .double_share = small ? 0.8 : 0.1};
}

LeastSquaresFit solve(const LeastSquares& problem, Context& context) {
    const auto whole = [&](Batch, Device& device) {
        return solve(problem, device, context.journal);
    };
    return std::move(share(Tasks::even("train", 1, work_of(problem)), context, whole).front());
}

LeastSquaresFit solve(const LeastSquares& problem, Device& device, Journal& journal) {
    LeastSquaresFit fit = solve_by_best_method(problem, device);
    if (!is_finite(fit) && !problem.leave_one_out)
        throw Error(
            "the kernel's matrix overflows, or is not positive definite; scale the data with "
            "--scale, lower -C, or use --method cg");
    if (!fit.converged) {
        journal.warn(
            fmt::format("--method {} stopped after {} with a relative residual of {:.2g}; try "
                        "another, or lower -C",
                        name_of(fit.method), counted(fit.iterations, "iteration"), fit.residual));
    }
    return fit;
}

}  // namespace lexatlas
