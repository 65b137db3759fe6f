#include "tokenize/words/stop_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "tokenize/words/segmenter.hpp"

namespace lexatlas {

StringList folded_words(std::string_view text, WordRules rules) {
    StringList words;
    Segmenter(rules).append_words(text, words);
    return words;
}

bool is_negation(std::string_view word) {
    constexpr std::array negations{"no",   "not",   "never", "cannot", "without", "nicht",
                                   "kein", "keine", "pas",   "sans",   "non",     "sin",
                                   "não",  "niet",  "geen",  "inte",   "не",      "不"};
    return word.ends_with("n't") || std::ranges::count(negations, word) > 0;
}

bool is_particle(std::string_view word) {
    constexpr std::array particles{"up", "down", "out", "off"};
    return std::ranges::count(particles, word) > 0;
}

bool has_stop_list(std::string_view language) {
    return std::ranges::count(stop_lists(), language, &StopList::code) > 0;
}

StringList stop_words_of(std::string_view language) {
    std::string known;
    for (const StopList& list : stop_lists()) {
        if (list.code == language) {
            // The lists are written in folded form.
            StringList words;
            for (const std::string_view word : split(list.words, ' ')) words.push_back(word);
            return words;
        }
        known += fmt::format("{}{}", known.empty() ? "" : ", ", list.code);
    }
    throw UsageError(fmt::format("--language: \"{}\" is not one of {}", language, known));
}

}  // namespace lexatlas
