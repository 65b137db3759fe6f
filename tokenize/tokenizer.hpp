#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/strings.hpp"
#include "tokenize/options.hpp"
#include "tokenize/words/segmenter.hpp"

struct sb_stemmer;

namespace lexatlas {

/// Starts a term that is a run of characters. No word starts with it.
inline constexpr char character_mark = '#';

bool has_stemmer(const std::string& language);

/// Whether a word is in a script that puts no spaces between words.
bool is_unspaced(std::string_view word);

/// Whether a folded word has no letter.
bool is_number(std::string_view word);

/// Text to terms, for one thread. Each result is valid until the next call.
class Tokenizer {
public:
    using Origins = std::vector<std::pair<Index, Index>>;

    /// Is told "word stem" for each word that is stemmed, once or more.
    using StemListener = std::function<void(std::string_view pair)>;

    /// Throws for a stemmer that does not exist.
    explicit Tokenizer(TermOptions options = {}, StemListener listener = {});

    /// The folded words, once markup, quotes and boilerplate are out of the way.
    const StringList& words(std::string_view text);
    /// The same, with their `spellings`.
    const StringList& words(std::string_view text, Spellings& spellings);
    /// The stems of the words and their n-grams, which are joined by spaces; then the runs of
    /// characters, in which "_" stands for the edge of a word.
    /// `origins`, if given, gets the first and the last of `words` that each term is made from.
    const StringList& terms(std::string_view text, Origins* origins = nullptr);

    // The same in parts, for whoever remembers the runs of a word.

    /// The terms before the runs.
    const StringList& word_terms(std::string_view text, Origins* origins = nullptr);
    /// How many words of that text have runs.
    [[nodiscard]] std::size_t words_with_runs() const {
        return options_.max_characters > 0 ? words_.size() : 0;
    }
    /// Runs lie within a stretch of words. This is one past the last of that which starts at
    /// `first`.
    [[nodiscard]] std::size_t stretch_end(std::size_t first) const;
    [[nodiscard]] std::string_view stretch(std::size_t first, std::size_t last) const;
    const StringList& runs_in(std::size_t first, std::size_t last);

    /// The word itself where there is no stemmer.
    std::string_view stem(std::string_view word);

private:
    std::string_view plain(std::string_view text);
    std::string_view find_stem(std::string_view word);
    void add_word_ngrams(const StringList& words, Origins* origins);
    void add_character_ngrams(std::size_t first_word, std::size_t last_word, Origins* origins);

    TermOptions options_;
    StemListener listener_;
    Segmenter segmenter_;
    std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer_;
    std::string unquoted_;
    std::string scratch_;
    std::string pair_;
    StringList words_;
    StringSet stemmed_;  ///< The words that were stemmed lately,
    StringList their_stems_;
    StringList stems_;
    StringList terms_;
    std::vector<std::size_t> starts_;
};

}  // namespace lexatlas
