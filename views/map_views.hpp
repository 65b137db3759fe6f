#pragma once

#include "core/output_file.hpp"
#include "som/atlas.hpp"

namespace lexatlas {

/// The clusters with their sizes, labels and a typical document each, for a terminal.
std::string cluster_table(const Atlas& atlas);

/// What is new, or differs by more than chance, after an update.
std::string change_table(const Atlas& atlas);

/// The same over the timeline.
std::string trend_table(const Atlas& atlas);

/// The gist of the first example in so many of a terminal's cells, or else its id.
std::string example_of(const Atlas& atlas, std::span<const Index> examples, std::size_t width);

/// Gives every topic a colour: the one in `kept`, per level, if it has one there.
void colour_topics(Atlas& atlas, std::span<const StringList> kept = {});

/// The clusters as named regions, in SVG.
std::string map_picture(const Atlas& atlas);

/// One HTML file of under 50 MB. Of a large collection it holds a sample, and says so.
void write_map_page(const Atlas& atlas, OutputFile& file);

}  // namespace lexatlas
