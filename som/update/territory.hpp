#pragma once

#include "som/map/grid.hpp"

namespace lexatlas {

/// Moves the borders between a map's regions no further than it must: a cluster with no documents
/// loses its land, one with no land gets some where its documents lie, and one with far too little
/// takes from its neighbours. A connected region stays so. `owners` has each unit's cluster, and
/// `clusters` and `units` are per document.
std::vector<Index> move_borders(const Grid& grid, std::vector<Index> owners, std::size_t count,
                                std::span<const Index> clusters, std::span<const Index> units);

/// Brings each document onto its cluster's land: to the nearest unit, or to any if the cluster is
/// from `first_new` on.
void move_within_borders(const Grid& grid, std::span<const Index> owners, std::size_t count,
                         Index first_new, std::span<const Index> clusters, std::span<Index> units);

}  // namespace lexatlas
