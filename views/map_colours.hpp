#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "core/strings.hpp"
#include "som/map/grid.hpp"

namespace lexatlas {

/// Paul Tol's "light" scheme, which stays distinct with any common colour blindness and takes dark
/// text: blue, orange, mint, yellow, pink, cyan and pear.
inline constexpr std::array region_palette{"#77aadd", "#ee8866", "#44bb99", "#eedd88",
                                           "#ffaabb", "#99ddff", "#bbcc33"};

/// A colour for each of `count` regions, given each unit's region. Regions that touch never share
/// one: where they are so scattered that the palette runs out, darker shades of it are added. The
/// first regions have the colours in `kept`, whatever they touch.
std::vector<std::string> colour_regions(const Grid& grid, std::span<const Index> regions,
                                        std::size_t count, const StringList& kept);

}  // namespace lexatlas
