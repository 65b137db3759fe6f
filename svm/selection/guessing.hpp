#pragma once

#include "svm/scorer.hpp"

// From a rough model's scores, documents x classes, to the labels that are worth learning from.

namespace lexatlas {

/// Takes each document's mean away, and gives all the scores together a spread of 1.
void standardise_scores(DenseMatrix& scores);

/// The same for each class. One name or example says what a class is like, but not how far it
/// reaches: a vague one would take all the documents, and an odd one none.
void level_classes(DenseMatrix& scores);

/// How many documents each class should get: what it wins, drawn a little towards equal shares.
std::vector<double> expected_sizes(const DenseMatrix& scores);

/// Turns standardised scores into probabilities whose sums by class are about `sizes` (Sinkhorn
/// 1967), so that no class grows on its own mistakes.
void fit_to_sizes(std::span<const double> sizes, DenseMatrix& scores);

/// For each class, a share of the documents that it wins: those with the widest lead. They are in
/// order, and a row is named by its entry in `documents`.
std::vector<Guess> surest(const DenseMatrix& scores, std::span<const Index> documents,
                          double share);

}  // namespace lexatlas
