#pragma once

#include "svm/examples.hpp"

// A document's neighbours together tell its class better than a draft of few labels does. So they
// show where the draft is wrong, and which label would do most to put it right.

namespace lexatlas {

/// Documents x classes: how far each margin falls short of the side that the document's neighbours
/// on `graph` favour. That is the gradient of the squared hinge, were they right.
DenseMatrix shortfalls_of(const Scores& margins, const SparseMatrix& graph);

/// Moves to the front the document j whose label would lower the loss of the others most: to first
/// order, that with the largest sum over i of (x_i . x_j) (shortfall_i . shortfall_j). Only the
/// first hundred count.
void put_most_telling_first(std::span<Index> documents, const Features& features,
                            const DenseMatrix& shortfalls);

}  // namespace lexatlas
