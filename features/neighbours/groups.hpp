#pragma once

#include "compute/ops/neighbour_ops.hpp"

namespace lexatlas {

/// Joins rows along their `links`, strongest first, but only while the members of a group all
/// score `least` or more with each other: a chain of small differences must not join its ends.
/// Returns each row's group, as one of its rows.
std::vector<Index> tight_groups(const Matrix& rows, const Neighbours& links, double least);

/// Rows that share a group in either partition share one in the result, as one of its rows.
/// `no_index` is no group, and other groups are numbered below the count of rows.
std::vector<Index> join_groups(std::span<const Index> a, std::span<const Index> b);

}  // namespace lexatlas
