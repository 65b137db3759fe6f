#pragma once

#include "som/map/grid.hpp"

namespace lexatlas {

/// Divides each cluster into a few parts, which are groups of its units and so patches of its
/// region. `hits` counts the documents in each of clusters x units. Returns as many cells: the part
/// of a document of that cluster on that unit, counted from 0, largest first.
std::vector<std::uint8_t> find_subclusters(const Grid& grid, const SparseCodebook& codebook,
                                           std::span<const std::size_t> hits, std::uint64_t seed);

}  // namespace lexatlas
