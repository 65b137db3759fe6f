#pragma once

#include <optional>

#include "compute/context.hpp"

// The least-squares SVM (Suykens and Vandewalle 1999). For each row y of the targets:
//
//     (K + diag(ridge)) a + b = y,   sum of a = 0,      where ridge_i = 1 / (C weight_i)

namespace lexatlas {

enum class Method : std::uint8_t { cholesky, cg, jacobi };

constexpr auto names_of(Method /*method*/) {
    return std::to_array<std::string_view>({"cholesky", "cg", "jacobi"});
}

struct LeastSquares {
    Kernel kernel{};
    Rows vectors{};
    std::vector<double> ridge{};
    std::vector<double> targets{};  ///< Outputs x examples.
    /// Unset: by size.
    std::optional<Method> method{};
    /// For the iterative methods: the residual's length over the targets'. Unset: by size.
    std::optional<double> tolerance{};
    /// Also find what each example's outputs would be without it. It needs Cholesky's method.
    bool leave_one_out = false;

    [[nodiscard]] std::size_t size() const { return ridge.size(); }
    [[nodiscard]] std::size_t outputs() const { return targets.size() / size(); }
};

struct LeastSquaresFit {
    std::vector<double> coefficients{};  ///< Outputs x examples,
    std::vector<double> left_out{};      ///< as is this.
    std::vector<double> biases{};
    Method method = Method::cholesky;
    std::size_t iterations = 0;
    double residual = 0;  ///< The largest.
    bool converged = true;

    void serialize(auto& archive) {
        archive(coefficients, left_out, biases, method, iterations, residual, converged);
    }
};

/// Whether Cholesky's method is the one to use for so many examples.
bool direct_method_fits(std::size_t examples, std::size_t memory);

Work work_of(const LeastSquares& problem);
/// Warns if it does not converge.
LeastSquaresFit solve(const LeastSquares& problem, Device& device, Journal& journal);
/// On the device and rank that suit it.
LeastSquaresFit solve(const LeastSquares& problem, Context& context);

/// By conjugate gradients or block Jacobi.
LeastSquaresFit solve_iteratively(const LeastSquares& problem, Method method, Device& device);

}  // namespace lexatlas
