#pragma once

#include "compute/ops/feature_ops.hpp"

namespace lexatlas::cpu {

std::unique_ptr<TermCounter> make_counter();

/// One row per document, with each term's number as its column.
SparseMatrix count_terms(const TermBatch& batch, std::size_t terms);

SparseMatrix weigh(SparseMatrix counts, const Weighting& weighting);

}  // namespace lexatlas::cpu
