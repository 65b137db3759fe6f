#pragma once

#include "compute/context.hpp"
#include "svm/smo/formulations.hpp"
#include "svm/smo/training_set.hpp"

namespace lexatlas {

/// The decision functions of one SVM: one for each pair of classes, or just one where it does not
/// classify. That one is stored as a pair whose second class is empty.
struct Decider {
    std::shared_ptr<Expansion> expansion{};
    std::vector<double> rho{};
};

/// The examples of each decision function among `rows`, which ascend. The result has no parameters.
std::vector<Subproblem> pair_subproblems(const TrainingSet& data, std::span<const Index> rows,
                                         SvmType type);

/// Joins the solutions of `pair_subproblems`. The expansion's columns are rows of `data`.
Decider assemble(const TrainingSet& data, std::span<const Subproblem> subproblems,
                 std::span<const Solution> solutions);

/// The class that wins the most pairs; ties go to the first.
Index vote(std::span<const double> decisions, std::size_t classes);

/// The least of a class's decisions against the others: positive only if it beats them all.
double winning_margin(std::span<const double> decisions, std::size_t classes, Index winner);

/// The decisions as a `Scorer` gives them. Of two classes, it is the second's margin. Of more, the
/// vote's winner gets the best winning margin, and each other class is behind it by twice its own
/// worst defeat, as it would be of two.
void class_outputs(SvmType type, std::span<const double> decisions, std::span<double> outputs);

}  // namespace lexatlas
