#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/strings.hpp"

// The languages of a collection, as CLD2 finds them in a sample of its texts.

namespace lexatlas {

/// The codes of those that have more than a trace, commonest first. English, where nothing tells.
std::vector<std::string> languages_present(std::span<const std::string_view> texts);

/// Whether nearly all of these texts are English. So they are where nothing tells.
bool is_english(const StringList& texts);

}  // namespace lexatlas
