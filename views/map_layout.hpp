#pragma once

#include "som/atlas.hpp"

// Which topic each unit is drawn in, for the page and the picture alike, and where labels go.

namespace lexatlas {

/// Per unit: the leaf that it is drawn in, which has documents. That is its own, unless the unit
/// is part of a thinly peopled island in other clusters' regions.
std::vector<Index> drawn_leaves(const Atlas& atlas);

/// Per unit: the topic of this level that holds its leaf.
std::vector<Index> regions_on(const TopicTree& tree, std::size_t level, std::vector<Index> leaves);

/// A place for a label, in steps of the grid.
struct Anchor {
    Point centre{};
    std::size_t area = 0;  ///< The units of its region. 0: there is nothing to label.
};

/// For each of `count` regions, given each unit's region.
std::vector<Anchor> anchors_of(const Grid& grid, std::span<const Index> regions, std::size_t count);

}  // namespace lexatlas
