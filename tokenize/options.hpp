#pragma once

#include <cstddef>
#include <string>

namespace lexatlas {

/// How a text becomes terms. A model keeps these.
struct TermOptions {
    /// A term is a run of this many words,
    std::size_t min_ngram = 1;
    /// up to this many.
    std::size_t max_ngram = 1;
    /// Runs of so many characters are terms too. 0: none are.
    std::size_t min_characters = 0;
    std::size_t max_characters = 0;
    /// The Snowball stemmer, by its language's name or code. Empty: none.
    std::string stemmer{};
};

}  // namespace lexatlas
