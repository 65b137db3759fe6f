#pragma once

#include "som/map/grid.hpp"
#include "som/topics/tree.hpp"

namespace lexatlas {

/// Divides a map among the leaves of a tree, so that every topic on every level is one connected
/// region, whose area grows with its documents. Each lies about where most of them do now. `leaves`
/// and `units` are per document. Returns each unit's leaf; on a very small map some get none.
std::vector<Index> grow_regions(const Grid& grid, const TopicTree& tree,
                                std::span<const Index> leaves, std::span<const Index> units);

}  // namespace lexatlas
