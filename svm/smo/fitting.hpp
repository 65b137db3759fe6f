#pragma once

#include "svm/selection/folds.hpp"
#include "svm/smo/kernel_machine.hpp"

namespace lexatlas {

struct Fit {
    KernelMachine machine;
    std::vector<Solution> solutions;  ///< Per decision function.
    std::vector<Index> support;       ///< The support vectors' rows in the training set.
};

/// Trains on all of `data`. With a dealer it also fits probabilities, on five folds of each pair,
/// which are solved in the same batch.
Fit fit_machine(const TrainingSet& data, const SvmParameters& parameters, FoldDealer* dealer,
                Context& context);

/// Throws if the data cannot be trained on with these parameters. `source` names it.
void check_trainable(const TrainingSet& data, const SvmParameters& parameters,
                     const std::string& source);

/// A guess at the work of training on so many rows, before they have all been read.
Work training_forecast(double rows, std::size_t fits);

}  // namespace lexatlas
