#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "svm/kernel/cholesky.hpp"
#include "svm/kernel/kernel_matrix.hpp"
#include "svm/lssvm/least_squares.hpp"

namespace lexatlas {
namespace {

using Block = std::vector<double>;  // Outputs x examples.
/// Roughly divides a block by K + diag(ridge).
using Preconditioner = std::function<Block(const Block&)>;

/// K is taken for F'F, the part of it that some random columns span: a pivoted Cholesky factor. By
/// Woodbury's identity, r / (F'F + ridge) is then (r - F' inverse(F F' + ridge) F r) / ridge.
Preconditioner low_rank(const LeastSquares& problem, KernelMatrix& matrix, Device& device) {
    const std::size_t size = problem.size();
    const std::size_t room = device.free_memory() / 10 * 8 / sizeof(double);
    const auto affordable = static_cast<std::size_t>(8 * std::sqrt(size));
    const std::size_t rank = std::min({affordable, size / 4, room / (size + 2 * affordable)});
    if (rank == 0 || problem.kernel.type == KernelType::sigmoid)
        return [](const Block& block) { return block; };
    std::vector<Index> pivots = sequence(size);
    Random(1).shuffle(pivots);
    pivots.resize(rank);

    DenseOps& ops = device.dense();
    const DoubleMatrix factor = ops.make(rank, size, {});
    matrix.evaluate(pivots, factor);
    DoubleMatrix corner = ops.make(rank, rank, {});
    const Rows chosen = select_rows(problem.vectors, pivots);
    KernelMatrix(problem.kernel, chosen, chosen, SIZE_MAX, device).evaluate(sequence(rank), corner);
    // The values have single precision's errors, and some pivots may be copies or empty.
    ops.change_diagonal(corner, 1 + 1e-6 * std::sqrt(rank), std::vector<double>(rank, 1e-12));
    Cholesky(std::move(corner), ops).whiten(factor.transposed());

    DoubleMatrix inner = ops.make(rank, rank, {});
    ops.add_square(factor, inner);
    const double ridge = std::accumulate(problem.ridge.begin(), problem.ridge.end(), 0.0) /
                         static_cast<double>(size);
    ops.change_diagonal(inner, 1, std::vector<double>(rank, ridge));
    return [&ops, factor, middle = Cholesky(std::move(inner), ops)](const Block& block) {
        const DoubleMatrix rest = ops.make(block.size() / factor.columns, factor.columns, block);
        const DoubleMatrix parts = ops.make(rest.rows, factor.rows, {});
        ops.multiply({.a = rest, .b = factor.transposed(), .c = parts});
        middle.solve(parts);
        ops.multiply({.a = parts, .b = factor, .c = rest, .factor = -1, .kept = 1});
        return ops.read(rest);
    };
}

/// Only the blocks on the diagonal, each solved exactly.
Preconditioner diagonal_blocks(const LeastSquares& problem, Device& device) {
    const std::size_t size = problem.size();
    const std::size_t side =
        std::clamp<std::size_t>(device.free_memory() / 2 / sizeof(double) / size, 1, 1024);
    DenseOps& ops = device.dense();
    std::vector<Cholesky> factors;
    for (Index first = 0; first < size; first += side) {
        const std::size_t count = std::min(side, size - first);
        const Rows some = select_rows(problem.vectors, sequence(count, first));
        DoubleMatrix block = ops.make(count, count, {});
        KernelMatrix(problem.kernel, some, some, SIZE_MAX, device).evaluate(sequence(count), block);
        ops.change_diagonal(block, 1, std::span(problem.ridge).subspan(first, count));
        factors.emplace_back(std::move(block), ops);
    }
    return [&ops, size, side, factors](const Block& block) {
        const DoubleMatrix rest = ops.make(block.size() / size, size, block);
        for (std::size_t b = 0; b < factors.size(); ++b)
            factors[b].solve(rest.some_columns(b * side, std::min(side, size - b * side)));
        return ops.read(rest);
    };
}

double dot(std::span<const double> a, std::span<const double> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double sum(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
}

/// a += factor * b
void add(std::span<double> a, double factor, std::span<const double> b) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
}

}  // namespace

// Every direction sums to 0, and so a does. The mean of the residual is then the bias, and is moved
// there at each step. Plain Jacobi diverges here, so each of its steps is damped to the best
// length; conjugate gradients differ only in their preconditioner and in keeping part of the last
// direction.
LeastSquaresFit solve_iteratively(const LeastSquares& problem, Method method, Device& device) {
    const std::size_t size = problem.size();
    const std::size_t outputs = problem.outputs();
    const double tolerance = problem.tolerance.value_or(size <= 10'000 ? 1e-7 : 5e-4);
    const std::size_t most_iterations = size <= 2000 ? 20'000 : 2000;
    KernelMatrix matrix(problem.kernel, problem.vectors, problem.vectors, outputs, device);
    const Preconditioner divide =
        method == Method::cg ? low_rank(problem, matrix, device) : diagonal_blocks(problem, device);
    const Block divided_ones = divide(Block(size, 1));
    const double ones_total = sum(divided_ones);
    const auto part = [&](auto& block, std::size_t k) {
        return std::span(block).subspan(k * size, size);
    };

    LeastSquaresFit fit{.coefficients = Block(outputs * size),
                        .biases = std::vector<double>(outputs),
                        .method = method};
    Block residuals = problem.targets;
    Block directions(outputs * size);
    std::vector<double> norms(outputs, INFINITY);
    std::vector<bool> active(outputs);
    // The bias takes the targets' mean, so only their spread about it is a measure of the error.
    std::vector<double> spreads(outputs);
    for (;; ++fit.iterations) {
        stop_if_asked();
        fit.residual = 0;
        for (std::size_t k = 0; k < outputs; ++k) {
            const std::span r = part(residuals, k);
            const double mean = sum(r) / static_cast<double>(size);
            for (double& value : r) value -= mean;
            fit.biases[k] += mean;
            if (fit.iterations == 0) spreads[k] = dot(r, r) + 1e-12 * mean * mean + 1e-300;
            const double residual = std::sqrt(dot(r, r) / spreads[k]);
            fit.residual = std::max(fit.residual, residual);
            active[k] = residual > tolerance;
        }
        fit.converged = fit.residual <= tolerance;
        if (fit.converged || fit.iterations == most_iterations) return fit;

        Block divided = divide(residuals);
        for (std::size_t k = 0; k < outputs; ++k) {
            const std::span z = part(divided, k);
            add(z, -sum(z) / ones_total, divided_ones);
            const double norm = dot(part(residuals, k), z);
            const double kept = method == Method::cg && active[k] ? norm / norms[k] : 0;
            norms[k] = norm;
            add(z, kept, part(directions, k));
        }
        directions = std::move(divided);
        Block products = matrix.multiply(directions);
        for (std::size_t k = 0; k < outputs; ++k) {
            if (!active[k]) continue;
            const std::span d = part(directions, k);
            const std::span product = part(products, k);
            for (std::size_t i = 0; i < size; ++i) product[i] += problem.ridge[i] * d[i];
            const double length = norms[k] / dot(d, product);
            add(part(fit.coefficients, k), length, d);
            add(part(residuals, k), -length, product);
        }
    }
}

}  // namespace lexatlas
