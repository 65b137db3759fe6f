#pragma once

#include <string>

#include "svm/selection/search.hpp"

namespace lexatlas {

/// The grid for a terminal: C down, gamma across, and a star on the best cell.
std::string search_table(const SearchResult& result);

/// The same as an SVG heat map.
std::string search_heat_map(const SearchResult& result);

}  // namespace lexatlas
