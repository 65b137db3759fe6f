#include "tokenize/segmenter.hpp"

#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/error.hpp"

namespace lexatlas {
namespace {

// What a byte is to the word-break rules. A byte with no flag never shares a word with another.
constexpr unsigned letter = 1;
constexpr unsigned digit = 2;
constexpr unsigned underscore = 4;
constexpr unsigned joins_letters = 8;
constexpr unsigned joins_digits = 16;
constexpr unsigned joins_hebrew = 32;
constexpr unsigned beyond_ascii = 64;
constexpr unsigned alphanumeric = letter | digit;

constexpr std::array<std::uint8_t, 256> byte_kinds = [] {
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

unsigned kind_of(char c) {
    return byte_kinds[static_cast<unsigned char>(c)];
}

void append_ascii_word(std::string_view word, StringList& words) {
    if (word.size() > Segmenter::max_word_bytes) return;
    words.push_back(word);
    for (char& c : std::span(words.bytes).last(word.size()))
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
}

/// Whether the punctuation at `at` stands inside a word: "don't", "3.14", "1,000".
bool joins(std::string_view run, std::size_t at) {
    if (at + 1 == run.size()) return false;
    const unsigned sides = kind_of(run[at - 1]) & kind_of(run[at + 1]);
    const unsigned kind = kind_of(run[at]);
    return ((sides & letter) != 0 && (kind & joins_letters) != 0) ||
           ((sides & digit) != 0 && (kind & joins_digits) != 0);
}

void append_ascii_words(std::string_view run, StringList& words) {
    for (std::size_t first = 0; first < run.size();) {
        std::size_t last = first;
        unsigned kinds = 0;
        while (last < run.size() && ((kind_of(run[last]) & (alphanumeric | underscore)) != 0 ||
                                     (last > first && joins(run, last)))) {
            kinds |= kind_of(run[last++]);
        }
        if ((kinds & alphanumeric) != 0) append_ascii_word(run.substr(first, last - first), words);
        first = last + 1;
    }
}

bool has_letter_or_digit(const icu::UnicodeString& segment) {
    for (int at = 0; at < segment.length(); at = segment.moveIndex32(at, 1)) {
        if (u_isalnum(segment.char32At(at)) != 0) return true;
    }
    return false;
}

}  // namespace

struct Segmenter::Icu {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::BreakIterator> breaks{
        icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status)};
    const icu::Normalizer2* folder = icu::Normalizer2::getNFKCCasefoldInstance(status);
    icu::UnicodeString text;
    icu::UnicodeString folded;
    std::string word;
};

Segmenter::Segmenter() = default;
Segmenter::~Segmenter() = default;

void Segmenter::append_words(std::string_view text, StringList& words) {
    for (std::size_t first = 0; first < text.size();) {
        std::size_t last = first;
        unsigned kinds = 0;
        for (; last < text.size() && kind_of(text[last]) != 0; ++last) kinds |= kind_of(text[last]);
        const std::string_view run = text.substr(first, last - first);
        if ((kinds & beyond_ascii) != 0) {
            append_words_by_icu(run, words);
        } else if ((kinds & ~alphanumeric) != 0) {
            append_ascii_words(run, words);
        } else if (kinds != 0) {
            append_ascii_word(run, words);
        }
        first = last + 1;
    }
}

void Segmenter::append_words_by_icu(std::string_view text, StringList& words) {
    if (!icu_) icu_ = std::make_unique<Icu>();
    auto& [status, breaks, folder, units, folded, word] = *icu_;
    if (U_FAILURE(status) != 0) throw Error(std::string("ICU failed: ") + u_errorName(status));

    units = icu::UnicodeString::fromUTF8(text);
    for (int at = 0; at < units.length(); ++at) {
        const char16_t c = units[at];
        // A line feed, unlike a space, takes no following mark with it.
        if ((c < 0x80 && byte_kinds[c] == 0) || c == u'\u202F') units.setCharAt(at, u'\n');
        if (c == u'\u2019') units.setCharAt(at, u'\'');
    }
    breaks->setText(units);
    for (int first = breaks->first(), last = breaks->next(); last != icu::BreakIterator::DONE;
         first = std::exchange(last, breaks->next())) {
        const icu::UnicodeString segment = units.tempSubStringBetween(first, last);
        if (last - first > static_cast<int>(max_word_bytes) || !has_letter_or_digit(segment))
            continue;
        word.clear();
        folder->normalize(segment, folded, status).toUTF8String(word);
        // A few ligatures fold to several words, but a space in a term marks an n-gram.
        std::erase(word, ' ');
        if (!word.empty() && word.size() <= max_word_bytes) words.push_back(word);
    }
}

}  // namespace lexatlas
