#pragma once

#include "compute/context.hpp"

namespace lexatlas {

/// So many clusters by a weighted k-means under the cosine, the heaviest first, and each with its
/// most central points first. Of many points only a sample is in them, but never fewer than
/// `count`, and none of weight 0. The points have length 1.
std::vector<std::vector<Index>> regions_of(const Matrix& points, std::span<const double> weights,
                                           std::size_t count, Random& random, Context& context);

}  // namespace lexatlas
