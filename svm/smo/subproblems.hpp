#pragma once

#include "compute/context.hpp"
#include "svm/smo/formulations.hpp"
#include "svm/smo/training_set.hpp"

namespace lexatlas {

/// Solves any mix of pairs, folds and grid cells with one type of SVM and of kernel. They share one
/// table of dot products where it fits, and otherwise one for each pair of blocks of classes.
std::vector<Solution> solve_subproblems(const TrainingSet& data,
                                        std::span<const Subproblem> subproblems, Context& context);

}  // namespace lexatlas
