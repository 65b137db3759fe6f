#pragma once

#include "core/output_file.hpp"
#include "som/atlas.hpp"

namespace lexatlas {

/// The clusters with their sizes, labels and a typical document each, for a terminal.
std::string cluster_table(const Atlas& atlas);

/// The clusters as named regions, in SVG.
std::string map_picture(const Atlas& atlas);

/// One HTML file of under 50 MB. Of a large collection it holds a sample, and says so.
void write_map_page(const Atlas& atlas, OutputFile& file);

}  // namespace lexatlas
