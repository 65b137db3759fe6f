#pragma once

#include <string_view>

namespace lexatlas {

/// Punctuation that belongs to the word before it, and ends it: that of a name ("C++", "C#",
/// "Disney+"), or the apostrophe of an elided word ("l'avion", "dell'albergo").
struct Ending {
    std::size_t at = 0;
    std::size_t size = 0;  ///< 0: there is none.
    std::string_view folded{};
};

/// The first in a text. It follows an ASCII letter.
Ending find_ending(std::string_view text);

}  // namespace lexatlas
