#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/strings.hpp"

namespace lexatlas {

/// The function words of one language, separated by spaces.
struct StopList {
    std::string_view code;  ///< ISO 639-1.
    std::string_view words;
};

std::span<const StopList> stop_lists();

/// The words of a text, such as a list of stop words, folded as those of documents are.
StringList folded_words(std::string_view text);

/// The codes of the languages that a collection is written in. `frequency(word)` is the share of
/// its documents that hold the word.
std::vector<std::string> languages_present(
    const std::function<double(std::string_view)>& frequency);

/// Stop words that a phrase keeps at its start ("not working") and at its end ("top up").
bool is_negation(std::string_view word);
bool is_particle(std::string_view word);

/// Throws for a language that has no list.
StringList stop_words_of(std::string_view language);

}  // namespace lexatlas
