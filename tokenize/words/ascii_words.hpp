#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "tokenize/words/segmenter.hpp"

// The word-break rules for ASCII, without ICU.

namespace lexatlas::ascii {

// What a byte is to the word-break rules. A byte with no flag never shares a word with another.
inline constexpr unsigned letter = 1;
inline constexpr unsigned digit = 2;
inline constexpr unsigned underscore = 4;
inline constexpr unsigned joins_letters = 8;
inline constexpr unsigned joins_digits = 16;
inline constexpr unsigned joins_hebrew = 32;
inline constexpr unsigned beyond_ascii = 64;
inline constexpr unsigned alphanumeric = letter | digit;

inline constexpr std::array<std::uint8_t, 256> byte_kinds = [] {
    std::array<std::uint8_t, 256> kinds{};
    for (int c = 'a'; c <= 'z'; ++c) kinds[c] = kinds[c - 'a' + 'A'] = letter;
    for (int c = '0'; c <= '9'; ++c) kinds[c] = digit;
    for (int c = 0x80; c <= 0xFF; ++c) kinds[c] = beyond_ascii;
    kinds['_'] = underscore;
    kinds['.'] = kinds['\''] = joins_letters | joins_digits;
    kinds[','] = kinds[';'] = joins_digits;
    kinds['"'] = joins_hebrew;
    return kinds;
}();

inline unsigned kind_of(char c) {
    return byte_kinds[static_cast<unsigned char>(c)];
}

inline char lower(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
}

/// Writes words into room made beforehand, so that a short word is one fixed move.
class WordWriter {
public:
    static constexpr std::size_t slack = 16;

    /// The words to come will be no more than `bytes` together.
    WordWriter(StringList& words, std::size_t bytes) : words_(words), end_(words.bytes.size()) {
        words.bytes.resize(end_ + bytes + slack);
    }
    WordWriter(const WordWriter&) = delete;
    WordWriter(WordWriter&&) = delete;
    WordWriter& operator=(const WordWriter&) = delete;
    WordWriter& operator=(WordWriter&&) = delete;
    ~WordWriter() { words_.bytes.resize(end_); }

    /// `slack` bytes from the word's start on must be readable.
    void add(std::string_view word) {
        if (word.size() > Segmenter::max_word_bytes) return;
        std::memcpy(&words_.bytes[end_], std::to_address(word.begin()), slack);
        if (word.size() > slack) word.copy(&words_.bytes[end_], word.size());
        words_.ends.push_back(end_ += word.size());
    }

private:
    StringList& words_;
    std::size_t end_;
};

/// Whether the punctuation at `at` stands inside a word: "don't", "3.14", "1,000".
inline bool joins(std::string_view run, std::size_t at) {
    if (at + 1 == run.size()) return false;
    const unsigned sides = kind_of(run[at - 1]) & kind_of(run[at + 1]);
    const unsigned kind = kind_of(run[at]);
    return ((sides & letter) != 0 && (kind & joins_letters) != 0) ||
           ((sides & digit) != 0 && (kind & joins_digits) != 0);
}

inline void add_ascii_words(std::string_view run, WordWriter& writer) {
    for (std::size_t first = 0; first < run.size();) {
        std::size_t last = first;
        unsigned kinds = 0;
        while (last < run.size() && ((kind_of(run[last]) & (alphanumeric | underscore)) != 0 ||
                                     (last > first && joins(run, last)))) {
            kinds |= kind_of(run[last++]);
        }
        if ((kinds & alphanumeric) != 0) writer.add(run.substr(first, last - first));
        first = last + 1;
    }
}

inline constexpr std::size_t mask_bytes = 64;

inline std::uint8_t flag(bool set) {
    return set ? 1 : 0;
}

/// One bit for each of 64 bytes of `flags`, each of which is 0 or 1.
inline std::uint64_t bit_mask(const std::array<std::uint8_t, mask_bytes>& flags) {
    std::uint64_t mask = 0;
    for (std::size_t at = 0; at < mask_bytes; at += 8) {
        std::uint64_t eight = 0;
        std::memcpy(&eight, &flags[at], 8);
        mask |= (eight * 0x0102040810204080 >> 56) << at;
    }
    return mask;
}

/// Calls `visit(run, plain)` for each run of bytes that can be in a word; a plain one has only
/// ASCII letters and digits. `text` is in lower case, and its last whole 64 bytes end in a space.
/// The runs are found as bits, since a branch at the end of each word would seldom be foreseen.
template <class Visit>
void for_each_run(std::string_view text, const Visit& visit) {
    std::size_t start = 0;
    bool open = false;
    bool plain = true;
    for (std::size_t base = 0; base + mask_bytes <= text.size(); base += mask_bytes) {
        std::array<std::uint8_t, mask_bytes> is_plain{};
        std::array<std::uint8_t, mask_bytes> is_other{};
        for (std::size_t i = 0; i < mask_bytes; ++i) {
            const auto c = static_cast<std::uint8_t>(text[base + i]);
            is_plain[i] = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') ? 1 : 0;
            is_other[i] = (c >> 7) | flag(c == '_') | flag(c == '.') | flag(c == '\'') |
                          flag(c == ',') | flag(c == ';') | flag(c == '"');
        }
        std::uint64_t others = bit_mask(is_other);
        const std::uint64_t inside = bit_mask(is_plain) | others;
        const std::uint64_t before = inside << 1 | flag(open);
        std::uint64_t starts = inside & ~before;
        for (std::uint64_t ends = ~inside & before; ends != 0; ends &= ends - 1) {
            if (!std::exchange(open, false)) {
                start = base + std::countr_zero(starts);
                starts &= starts - 1;
            }
            const std::uint64_t below = (ends - 1) & ~ends;
            visit(text.substr(start, base + std::countr_zero(ends) - start),
                  std::exchange(plain, true) && (others & below) == 0);
            others &= ~below;
        }
        if (starts != 0) start = base + std::countr_zero(starts);
        open = inside >> 63 != 0;
        plain = plain && others == 0;
    }
}

}  // namespace lexatlas::ascii
