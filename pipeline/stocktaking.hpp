#pragma once

#include "pipeline/clustering.hpp"

namespace lexatlas {

/// Finds the atlas's trends and changes, for the clusters as they are named now.
void take_stock(MappedCollection& mapped);

}  // namespace lexatlas
