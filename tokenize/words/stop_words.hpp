#pragma once

#include <span>
#include <string_view>

#include "core/strings.hpp"
#include "tokenize/options.hpp"

namespace lexatlas {

/// The function words of one language, separated by spaces.
struct StopList {
    std::string_view code;  ///< ISO 639-1.
    std::string_view words;
};

std::span<const StopList> stop_lists();

/// The words of a text, such as a list of stop words, folded as those of documents are.
StringList folded_words(std::string_view text, WordRules rules = {});

/// Stop words that a phrase keeps at its start ("not working") and at its end ("top up").
bool is_negation(std::string_view word);
bool is_particle(std::string_view word);

bool has_stop_list(std::string_view language);
/// Throws for a language that has no list.
StringList stop_words_of(std::string_view language);

}  // namespace lexatlas
