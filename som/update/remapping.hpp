#pragma once

#include "som/mapping.hpp"

namespace lexatlas {

/// As `make_map`, but it goes on from an earlier map, on which the distinct documents have the
/// placements `before`. Topics keep their numbers and, as far as there is room, their places. Each
/// new cluster has a branch of the tree to itself. It runs on one rank.
Mapping remake_map(const Rows& vectors, const Copies& copies, Judged judged, bool of_text,
                   const MapModel& earlier, const Placements& before, Context& context);

}  // namespace lexatlas
