#pragma once

#include "compute/context.hpp"
#include "svm/options.hpp"
#include "svm/selection/folds.hpp"
#include "svm/smo/training_set.hpp"

namespace lexatlas {

/// Folds of the rows of `data`, with each class spread evenly. No more folds than rows.
Folds deal_folds(const TrainingSet& data, SvmType type, std::size_t folds, FoldDealer& dealer);

/// For each cell and row: the class, or for regression the value, that the row gets from a machine
/// trained without its fold. The cells share their types of SVM and kernel, and all their pairs and
/// folds are solved as one batch.
std::vector<std::vector<double>> cross_validate(const TrainingSet& data,
                                                std::span<const SvmParameters> cells,
                                                const Folds& folds, Context& context);

/// The share of rows given their own class, each counting as much as its class weighs, or for
/// regression the mean squared error.
double validation_score(const TrainingSet& data, const SvmParameters& parameters,
                        std::span<const double> predictions);

}  // namespace lexatlas
