#pragma once

#include "compute/context.hpp"
#include "compute/ops/neighbour_ops.hpp"

namespace lexatlas {

/// Like `earlier_neighbours` on rows of length 1, in a time that grows with their number and not
/// with its square. It is for cosines `above` 0.7 or more. Scores are exact, but a pair may be
/// missed: seldom, unless it is barely above.
Neighbours likely_earlier_neighbours(const Rows& rows, std::size_t count, float above,
                                     Context& context);

/// The part of that which a GPU can do.
Work sketch_work(DeviceRows::Shape rows);

}  // namespace lexatlas
