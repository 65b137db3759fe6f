#pragma once

#include <string_view>
#include <vector>

// What lib/lexatlas/cld2.so offers.

namespace lexatlas {

struct LanguageShare {
    std::string_view code;  ///< ISO 639-1, for most.
    double share;
};

/// Sets `found` to the languages of a UTF-8 text: none, if it is too short or too odd to tell.
using DetectLanguages = void(std::string_view text, std::vector<LanguageShare>& found);

}  // namespace lexatlas
