#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/json.hpp"
#include "tokenize/subwords/characters.hpp"

namespace lexatlas::subwords {

/// The "pre_tokenizer" of a tokenizer.json, which cuts text into the words that no token crosses.
class WordCutter {
public:
    /// Null for none.
    explicit WordCutter(const Json* part);

    /// Calls `take(word)` until that returns false. No word is empty.
    template <class Take>
    void for_each_word(std::string_view text, const Take& take) const {
        std::string marked;
        for (auto word = next_word(text); !word.empty(); word = next_word(text)) {
            if (mark_.empty()) {
                if (!take(word)) return;
                continue;
            }
            mark_spaces(word, marked);
            for (std::string_view rest = marked; !rest.empty();) {
                const auto piece =
                    rest.substr(0, cuts_at_marks_ ? rest.find(mark_, 1) : rest.size());
                if (!take(piece)) return;
                rest.remove_prefix(piece.size());
            }
        }
    }

private:
    enum class Kind : std::uint8_t { unknown, letter, space, punctuation };

    void add_step(const Json& part);
    [[nodiscard]] Kind kind_of(UChar32 character) const;
    /// Takes it off the front of `text`. Empty at the end.
    std::string_view next_word(std::string_view& text) const;
    void mark_spaces(std::string_view word, std::string& marked) const;

    bool cuts_at_spaces_ = false;
    bool cuts_at_punctuation_ = false;
    std::array<Kind, 256> byte_kinds_{};  ///< Known for ASCII.

    std::string mark_;  ///< What SentencePiece writes for a space, or empty.
    bool marks_start_ = false;
    bool cuts_at_marks_ = false;
};

}  // namespace lexatlas::subwords
