#pragma once

#include "compute/context.hpp"

namespace lexatlas {

/// The 1-norm SVM (Bradley and Mangasarian 1998), for each row of `signed_costs`, which are y_i
/// C_i:
///
///     minimise |w|_1 + sum over i of C_i max(0, 1 - y_i (w . f_i + b))
///
/// f_i is example i's vector or, with a kernel that is not linear, its values against all examples.
struct LinearProgram {
    Kernel kernel{.type = KernelType::linear};
    Rows vectors{};
    std::vector<std::vector<double>> signed_costs{};
    double tolerance = 1e-5;  ///< Of the duality gap, over the objective.
};

struct LinearProgramFit {
    SparseMatrix weights{};  ///< Outputs x (features + 1), with the biases last.
    std::vector<double> objectives{};
    double gap = 0;  ///< The largest.

    void serialize(auto& archive) { archive(weights, objectives, gap); }
};

/// Few features end with any weight. So the program is solved exactly on a few, those whose dual
/// constraints are then most broken are brought in, and so on. Warns if the gap stays too wide.
LinearProgramFit solve(const LinearProgram& program, Device& device, Journal& journal);
/// Each output is a task.
LinearProgramFit solve(const LinearProgram& program, Context& context);
Work work_of(const LinearProgram& program);

}  // namespace lexatlas
