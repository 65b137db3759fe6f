#pragma once

#include "compute/ops/neighbour_ops.hpp"

namespace lexatlas {

/// Links each row with its neighbours, and with those whose neighbour it is:
/// G_ij = 1 / sqrt(links_i links_j). A row with no link is linked to itself.
SparseMatrix symmetric_graph(const Neighbours& neighbours);

DenseMatrix multiply(const SparseMatrix& graph, const DenseMatrix& rows);

/// X <- G X with rows of length 1, so many times: each row moves to the middle of its neighbours.
DenseMatrix smooth_over(const SparseMatrix& graph, DenseMatrix rows, std::size_t steps);

/// The share of the links that stay within a group. `no_index` is no group.
double share_within(const SparseMatrix& graph, std::span<const Index> groups);

}  // namespace lexatlas
