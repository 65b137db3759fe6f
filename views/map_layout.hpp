#pragma once

#include <array>

#include "som/atlas.hpp"

// Where a map's labels go and which colours its regions get, for the page and the picture alike.

namespace lexatlas {

/// Paul Tol's "light" scheme, which stays distinct with any common colour blindness and takes dark
/// text.
inline constexpr std::array region_colours{"#77aadd", "#ee8866", "#44bb99", "#eedd88",
                                           "#ffaabb", "#99ddff", "#bbcc33", "#aaaa00"};

/// A place for a label, in steps of the grid.
struct Anchor {
    Point centre{};
    std::size_t area = 0;  ///< The units of its region. 0: there is nothing to label.
};

struct RegionLayout {
    std::string_view colour{};
    Anchor anchor{};
    std::vector<Anchor> subclusters{};
};

struct MapLayout {
    /// Per cluster. Regions that touch differ in colour, where the colours allow.
    std::vector<RegionLayout> regions{};
    /// Per unit: the unit whose cluster and sub-cluster it is drawn in. That is itself, unless it
    /// is a thinly peopled island in other regions.
    std::vector<Index> drawn_as{};
};

MapLayout lay_out(const Atlas& atlas);

}  // namespace lexatlas
