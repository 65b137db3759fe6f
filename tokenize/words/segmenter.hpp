#pragma once

#include <memory>
#include <string_view>

#include "core/strings.hpp"
#include "tokenize/options.hpp"

namespace lexatlas {

/// Per word: how the text spells it, and what stands between it and the word before.
struct Spellings {
    StringList words{};
    StringList gaps{};
};

/// Finds words by Unicode's rules (UAX #29, with dictionaries for Chinese, Japanese and Thai), and
/// then folds each one (NFKC with case folding). One serves one thread.
///
/// "@", ":" and U+202F always separate words, because ICU's versions disagree about them.
class Segmenter {
public:
    /// Longer words are dropped.
    static constexpr std::size_t max_word_bytes = 128;

    explicit Segmenter(WordRules rules = {});
    Segmenter(const Segmenter&) = delete;
    Segmenter(Segmenter&&) = delete;
    Segmenter& operator=(const Segmenter&) = delete;
    Segmenter& operator=(Segmenter&&) = delete;
    ~Segmenter();

    /// Appends the words of a UTF-8 text. Only the stretches that are not ASCII go through ICU.
    void append_words(std::string_view text, StringList& words);
    /// The same through ICU alone: the definition that the fast path is tested against.
    void append_words_by_icu(std::string_view text, StringList& words,
                             Spellings* spellings = nullptr);
    /// As `append_words`, with their spellings.
    void append_spelled(std::string_view text, StringList& words, Spellings& spellings);

private:
    void append_stretch(std::string_view text, StringList& words);
    void append_piece(std::string_view text, StringList& words);
    void append_spelled_ascii(std::string_view text, StringList& words, Spellings& spellings);
    void append_stretch_by_icu(std::string_view text, StringList& words, Spellings* spellings);

    WordRules rules_;
    std::string dotless_;
    std::string lowered_;
    struct Icu;
    std::unique_ptr<Icu> icu_;  ///< Made when first needed.
};

/// A whole text folded as words are.
std::string fold(std::string_view text);
std::string lower_case(std::string_view text);

}  // namespace lexatlas
