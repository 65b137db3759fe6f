#pragma once

#include "som/map/grid.hpp"
#include "som/topics/tree.hpp"

namespace lexatlas {

/// A topic's claim. It grows more slowly than its documents do, so that a small one can be seen.
double area_for(std::size_t documents);

/// Per unit: how many of these documents lie around it. `units` has every document's.
std::vector<float> density_of(const Grid& grid, std::span<const Index> documents,
                              std::span<const Index> units);

/// Divides a map among the leaves of a tree, so that every topic on every level is one connected
/// region, whose area grows with its documents. Each lies about where most of them do now. `leaves`
/// and `units` are per document. Returns each unit's leaf; on a very small map some get none.
std::vector<Index> grow_regions(const Grid& grid, const TopicTree& tree,
                                std::span<const Index> leaves, std::span<const Index> units);

}  // namespace lexatlas
