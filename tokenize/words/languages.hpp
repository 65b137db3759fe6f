#pragma once

#include "core/strings.hpp"

namespace lexatlas {

/// Whether nearly all of these texts are English, by the script and the function words of a sample.
/// So they are where nothing tells.
bool is_english(const StringList& texts);

}  // namespace lexatlas
