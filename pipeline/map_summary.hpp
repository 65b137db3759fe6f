#pragma once

#include "features/collection.hpp"
#include "som/atlas.hpp"

namespace lexatlas {

/// Fills in the topics, units and quality. `of_words`: whether the map's vectors are the texts'
/// terms.
void summarise(const Mapping& mapping, const Collection& collection, Witnesses witnesses,
               bool of_words, Atlas& atlas, Context& context);

}  // namespace lexatlas
