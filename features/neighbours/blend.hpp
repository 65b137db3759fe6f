#pragma once

#include "compute/context.hpp"
#include "compute/ops/neighbour_ops.hpp"

namespace lexatlas {

/// For each query, the nearest rows by a weighted mean of two cosines: that of the words and that
/// of the meaning. Scores are exact. A row is missed only if it is near by neither alone, and so
/// seldom. Null `queries` are the rows themselves, each among the others.
Neighbours nearest_by_both(const Features& rows, const Features* queries, std::size_t count,
                           Context& context);

}  // namespace lexatlas
