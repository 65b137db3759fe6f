#pragma once

#include "compute/context.hpp"
#include "svm/examples.hpp"
#include "svm/options.hpp"
#include "svm/selection/folds.hpp"
#include "svm/smo/training_set.hpp"

namespace lexatlas {

/// Folds of the rows of `data`, with each class spread evenly. No more folds than rows.
Folds deal_folds(const TrainingSet& data, SvmType type, std::size_t folds, FoldDealer& dealer);

/// What is kept of a row's decisions: the number of the class that they elect, or `class_outputs`.
/// For regression both are the value.
enum class Kept : std::uint8_t { vote, outputs };

/// For each cell: what each fold's rows in turn get from a machine trained without them. The cells
/// share their types of SVM and kernel, and all their pairs and folds are solved as one batch.
std::vector<Scores> cross_validate(const TrainingSet& data, std::span<const SvmParameters> cells,
                                   const Folds& folds, Kept kept, Context& context);

}  // namespace lexatlas
