#pragma once

#include <limits>
#include <memory>

#include "lexatlas/documents.hpp"
#include "lexatlas/settings.hpp"

namespace lexatlas {

/// How a text is cut into terms where the caller sets every rule, as scikit-learn's users do.
/// Nothing is cleaned, folded or stemmed.
struct GramSettings {
    enum class Unit : std::uint8_t {
        token,              ///< N-grams of tokens, with a space between them.
        character,          ///< Of characters. Two or more blanks in a row are one space.
        character_in_word,  ///< Of the characters between blanks, with a space at each end.
    };
    /// What a character may be: it `opens` or `continues` a token, is of a `word`, or is `blank`.
    static constexpr std::uint8_t opens = 1, continues = 2, word = 4, blank = 8;

    Unit unit = Unit::token;
    TermSettings::Range ngrams{1, 1};
    /// Those bits, by code point. They are not copied, so they must last as long as the tally.
    std::span<const std::uint8_t> kinds{};

    /// The fewest and most characters of a token, which takes as many as it can.
    TermSettings::Range lengths{1, std::numeric_limits<std::size_t>::max()};
    /// Whether it must start, and end, at the edge of a word: `\b` in a regular expression.
    bool starts_at_edge = false;
    bool ends_at_edge = false;
    std::vector<std::string> stop_words{};
};

/// Counts the terms of texts that come in batches, and numbers them in order of appearance. Unlike
/// the library's other objects it changes, and so is for one caller at a time.
class [[gnu::visibility("default")]] TermTally {
public:
    static constexpr std::uint32_t dropped = std::numeric_limits<std::uint32_t>::max();

    explicit TermTally(const GramSettings& settings);

    /// The texts are in UTF-8.
    void add(std::span<const std::string_view> texts, const RunSettings& run = {});

    /// The number of terms.
    [[nodiscard]] std::size_t size() const;
    /// By number. They last until the next `add`.
    [[nodiscard]] std::span<const std::string_view> terms(const RunSettings& run = {});
    /// By number: how many texts hold the term.
    [[nodiscard]] std::vector<std::uint32_t> frequencies(const RunSettings& run = {});
    /// Those numbers, in the order of their terms' code points.
    [[nodiscard]] std::vector<std::uint32_t> sorted(std::vector<std::uint32_t> numbers,
                                                    const RunSettings& run = {});

    /// The counts, with term t in column `columns[t]` unless that is `dropped`. No two terms may
    /// share a column. The texts are forgotten, and the terms keep their numbers.
    [[nodiscard]] Vectors take(std::span<const std::uint32_t> columns, std::size_t width,
                               const RunSettings& run = {});

private:
    struct State;
    std::shared_ptr<State> state_;
};

}  // namespace lexatlas
