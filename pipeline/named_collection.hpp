#pragma once

#include "pipeline/clustering.hpp"

namespace lexatlas {

/// Gives a map and its atlas a file's names and moves. The atlas must have none yet, and may be
/// empty. If the file does not suit the map, this throws and changes nothing.
void rename(MappedCollection& mapped, const NamesFile& file, Journal& journal);

}  // namespace lexatlas
