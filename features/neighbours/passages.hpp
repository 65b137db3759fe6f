#pragma once

#include "compute/ops/feature_ops.hpp"

namespace lexatlas {

/// Weighs `rows` anew, for telling copies: each term by the geometric mean IDF of the passage
/// around it. A changed word then counts for little however rare it is, and so does a footer that
/// many documents share. `sequences` has each row's terms in order, by column. Rows get length 1.
SparseMatrix weigh_by_passages(SparseMatrix rows, std::span<const TermBatch> sequences,
                               const Weighting& weighting);

}  // namespace lexatlas
