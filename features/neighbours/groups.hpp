#pragma once

#include "compute/ops/neighbour_ops.hpp"

namespace lexatlas {

/// Joins rows along their `links`, strongest first, but only while the members of a group all
/// score `least` or more with each other: a chain of small differences must not join its ends.
/// Returns each row's group, as one of its rows.
std::vector<Index> tight_groups(const Matrix& rows, const Neighbours& links, double least);

}  // namespace lexatlas
