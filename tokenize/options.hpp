#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace lexatlas {

class Boilerplate;
struct StringList;

/// What counts as a word. A model goes on with the rules that it was trained by.
struct WordRules {
    static constexpr std::size_t latest = 2;

    /// The second adds emoji, names such as C++, and elision, and drops optional vowel marks.
    std::size_t edition = latest;
    /// Whether "I" is the capital of "ı".
    bool turkish = false;
};

/// How a text becomes terms. A model keeps these.
struct TermOptions {
    static constexpr std::size_t most_words = 5;
    static constexpr std::size_t most_characters = 8;

    /// A term is a run of this many words,
    std::size_t min_ngram = 1;
    /// up to this many.
    std::size_t max_ngram = 1;
    /// Runs of so many characters are terms too. 0: none are.
    std::size_t min_characters = 0;
    std::size_t max_characters = 0;
    /// The Snowball stemmer, by its language's name or code. Empty: none.
    std::string stemmer{};
    /// Whether to drop words that have no letter,
    bool strip_numbers = false;
    /// and the earlier messages that a reply quotes.
    bool strip_quotes = false;
    /// Passages that are dropped wherever they stand. May be null.
    std::shared_ptr<const Boilerplate> boilerplate{};
    WordRules rules{};
    /// Sorted pairs, "word stem", which go before the stemmer: its releases differ. May be null.
    std::shared_ptr<const StringList> stems{};
};

}  // namespace lexatlas
