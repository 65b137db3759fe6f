#pragma once

#include "compute/context.hpp"

namespace lexatlas {

/// Points that stand for all the others: the nearest to each centre of a weighted k-means under
/// the cosine, the heaviest cluster's first. There are `count` of them, or as many as there are
/// points. The points have length 1, and the weights are above 0.
std::vector<Index> representatives(const Matrix& points, std::span<const double> weights,
                                   std::size_t count, Random& random, Context& context);

}  // namespace lexatlas
