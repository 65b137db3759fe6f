#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "svm/options.hpp"

// LIBSVM's five problems (Chang and Lin 2011), each as one `QpTask`.

namespace lexatlas {

/// One decision function to fit: f(x) = sum over i of coefficient_i K(row_i, x) - rho.
struct Subproblem {
    /// The rows, and for two classes which side each is on. Elsewhere all signs are +1.
    std::shared_ptr<const QpVariables> examples{};
    std::shared_ptr<const SvmParameters> parameters{};
    /// The classes on the + and - sides.
    std::array<Index, 2> classes{};
    /// Other rows at which f is wanted.
    std::vector<Index> probes{};
};

struct Solution {
    std::vector<double> coefficients{};  ///< Per example.
    double rho = 0;
    double objective = 0;  ///< The dual's, as LIBSVM prints it.
    /// What the other parametrisation would call this solution: nu for C-SVC and epsilon-SVR, C
    /// for nu-SVC, and epsilon for nu-SVR.
    double equivalent = 0;
    std::size_t support_vectors = 0;
    std::size_t bounded = 0;  ///< Support vectors at their bound.
    std::uint64_t iterations = 0;
    bool converged = true;
    std::vector<double> probe_values{};

    void serialize(auto& archive) {
        archive(coefficients, rho, objective, equivalent, support_vectors, bounded, iterations,
                converged, probe_values);
    }
};

/// The variables of a subproblem: its examples, or for regression each of them twice.
std::shared_ptr<const QpVariables> variables_of(const QpVariables& examples, SvmType type);

/// `targets` are those of all rows, for regression. Where the starting point is not 0, the task's
/// gradient is only p: Qa is left for the caller to add.
QpTask formulate(const Subproblem& subproblem, std::shared_ptr<const QpVariables> variables,
                 std::span<const double> targets);

Solution interpret(const Subproblem& subproblem, const QpTask& task,
                   std::span<const double> targets, std::span<const double> alpha,
                   std::span<const double> gradient);

}  // namespace lexatlas
