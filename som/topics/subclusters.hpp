#pragma once

#include "som/map/grid.hpp"

namespace lexatlas {

/// Divides each cluster into a few parts, which are groups of its units and so patches of its
/// region. `clusters` and `units` are per document. Returns clusters x units: the part of a
/// document of that cluster on that unit, counted from 0, largest first.
std::vector<std::uint8_t> find_subclusters(const Grid& grid, const SparseCodebook& codebook,
                                           std::span<const Index> clusters,
                                           std::size_t cluster_count, std::span<const Index> units,
                                           std::uint64_t seed);

}  // namespace lexatlas
