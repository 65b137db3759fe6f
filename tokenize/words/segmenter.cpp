#include "tokenize/words/segmenter.hpp"

#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "tokenize/words/ascii_words.hpp"
#include "tokenize/words/endings.hpp"

namespace lexatlas {
namespace {

bool has_letter_or_digit(const icu::UnicodeString& segment) {
    for (int at = 0; at < segment.length(); at = segment.moveIndex32(at, 1)) {
        if (u_isalnum(segment.char32At(at)) != 0) return true;
    }
    return false;
}

/// A picture or a flag, but not one of the signs before U+2300, such as © and ™.
bool is_emoji(UChar32 c) {
    return c >= 0x2300 && (u_hasBinaryProperty(c, UCHAR_EXTENDED_PICTOGRAPHIC) != 0 ||
                           u_hasBinaryProperty(c, UCHAR_REGIONAL_INDICATOR) != 0);
}

/// Drops what a folded word is also written without: the vowel marks of Hebrew and Arabic, the
/// stroke that stretches Arabic, an emoji's skin tone, and the dot that folding leaves of "İ".
void drop_optional_marks(icu::UnicodeString& word) {
    for (int at = 0; at < word.length();) {
        const UChar32 c = word.char32At(at);
        const bool dot = c == 0x0307 && (word[at - 1] == u'i' || word[at - 1] == u'ı');
        if (dot) word.setCharAt(at - 1, u'i');
        if (dot || c == 0x0640 || (c >= 0x1F3FB && c <= 0x1F3FF) ||
            (c >= 0x0591 && c <= 0x06FF && u_charType(c) == U_NON_SPACING_MARK)) {
            word.remove(at, U16_LENGTH(c));
        } else {
            at += U16_LENGTH(c);
        }
    }
}

/// Cuts a text at its endings, has `append` find the words between them, and joins each ending to
/// the word before it.
void append_with_endings(std::string_view text, WordRules rules, StringList& words,
                         Spellings* spellings, const auto& append) {
    const auto extend = [](StringList& list, std::string_view more) {
        list.ends.back() = (list.bytes += more).size();
    };
    while (rules.edition > 1) {
        const Ending ending = find_ending(text);
        if (ending.size == 0) break;
        const std::size_t before = words.size();
        append(text.substr(0, ending.at));
        // The word is missing if it was too long.
        if (words.size() > before && words.bytes.back() == ascii::lower(text[ending.at - 1])) {
            extend(words, ending.folded);
            if (spellings) extend(spellings->words, text.substr(ending.at, ending.size));
        }
        text.remove_prefix(ending.at + ending.size);
    }
    append(text);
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

Segmenter::Segmenter(WordRules rules) : rules_(rules) {}
Segmenter::~Segmenter() = default;

void Segmenter::append_words(std::string_view text, StringList& words) {
    append_with_endings(text, rules_, words, nullptr,
                        [&](std::string_view stretch) { append_stretch(stretch, words); });
}

void Segmenter::append_words_by_icu(std::string_view text, StringList& words,
                                    Spellings* spellings) {
    append_with_endings(text, rules_, words, spellings, [&](std::string_view stretch) {
        append_stretch_by_icu(stretch, words, spellings);
    });
}

void Segmenter::append_spelled(std::string_view text, StringList& words, Spellings& spellings) {
    if (!is_ascii(text) || rules_.turkish) {
        append_words_by_icu(text, words, &spellings);
        return;
    }
    append_with_endings(text, rules_, words, &spellings, [&](std::string_view stretch) {
        append_spelled_ascii(stretch, words, spellings);
    });
}

void Segmenter::append_stretch(std::string_view text, StringList& words) {
    if (rules_.turkish) {
        dotless_.clear();
        for (const char& c : text) dotless_ += c == 'I' ? "ı" : std::string_view(&c, 1);
        text = dotless_;
    }
    // In pieces that end at a separator, so that the copy stays in the cache.
    constexpr std::size_t piece_bytes = 4096;
    while (!text.empty()) {
        std::size_t length = std::min(piece_bytes, text.size());
        while (length < text.size() && ascii::kind_of(text[length]) != 0) ++length;
        append_piece(text.substr(0, length), words);
        text.remove_prefix(length);
    }
}

void Segmenter::append_piece(std::string_view text, StringList& words) {
    lowered_.assign(round_up(text.size() + 1, ascii::mask_bytes) + ascii::WordWriter::slack, ' ');
    std::ranges::transform(text, lowered_.begin(), ascii::lower);
    std::optional<ascii::WordWriter> writer(std::in_place, words, text.size());
    ascii::for_each_run(lowered_, [&](std::string_view run, bool plain) {
        if (plain) {
            writer->add(run);
        } else if (is_ascii(run)) {
            ascii::add_ascii_words(run, *writer);
        } else {
            writer.reset();
            append_stretch_by_icu(run, words, nullptr);
            writer.emplace(words, text.size());
        }
    });
}

void Segmenter::append_spelled_ascii(std::string_view text, StringList& words,
                                     Spellings& spellings) {
    const std::size_t first = words.size();
    append_stretch(text, words);
    const std::string lowered = ascii_lower(text);
    for (std::size_t i = first, end = 0; i < words.size(); ++i) {
        const std::size_t start = lowered.find(words[i], end);
        spellings.gaps.push_back(text.substr(end, start - end));
        spellings.words.push_back(text.substr(start, words[i].size()));
        end = start + words[i].size();
    }
}

void Segmenter::append_stretch_by_icu(std::string_view text, StringList& words,
                                      Spellings* spellings) {
    if (!icu_) icu_ = std::make_unique<Icu>();
    auto& [status, breaks, folder, units, folded, word] = *icu_;
    if (U_FAILURE(status) != 0) throw Error(std::string("ICU failed: ") + u_errorName(status));

    units = icu::UnicodeString::fromUTF8(text);
    const icu::UnicodeString original = spellings ? units : icu::UnicodeString();
    auto spell = [&, end = 0](int first, int last) mutable {
        std::string gap;
        std::string spelling;
        spellings->gaps.push_back(
            original.tempSubStringBetween(std::exchange(end, last), first).toUTF8String(gap));
        spellings->words.push_back(
            original.tempSubStringBetween(first, last).toUTF8String(spelling));
    };
    for (int at = 0; at < units.length(); ++at) {
        const char16_t c = units[at];
        // A line feed, unlike a space, takes no following mark with it.
        if ((c < 0x80 && ascii::byte_kinds[c] == 0) || c == u'\u202F') units.setCharAt(at, u'\n');
        if (c == u'\u2019') units.setCharAt(at, u'\'');
        if (c == u'I' && rules_.turkish) units.setCharAt(at, u'ı');
    }
    breaks->setText(units);
    for (int first = breaks->first(), last = breaks->next(); last != icu::BreakIterator::DONE;
         first = std::exchange(last, breaks->next())) {
        const icu::UnicodeString segment = units.tempSubStringBetween(first, last);
        const bool is_word =
            has_letter_or_digit(segment) || (rules_.edition > 1 && is_emoji(segment.char32At(0)));
        if (last - first > static_cast<int>(max_word_bytes) || !is_word) continue;
        folder->normalize(segment, folded, status);
        if (rules_.edition > 1) drop_optional_marks(folded);
        word.clear();
        folded.toUTF8String(word);
        // A few ligatures fold to several words, but a space in a term marks an n-gram.
        std::erase(word, ' ');
        if (word.empty() || word.size() > max_word_bytes) continue;
        words.push_back(word);
        if (spellings) spell(first, last);
    }
}

std::string fold(std::string_view text) {
    UErrorCode status = U_ZERO_ERROR;
    std::string folded;
    icu::Normalizer2::getNFKCCasefoldInstance(status)
        ->normalize(icu::UnicodeString::fromUTF8(text), status)
        .toUTF8String(folded);
    return folded;
}

std::string lower_case(std::string_view text) {
    std::string lowered;
    return icu::UnicodeString::fromUTF8(text).toLower(icu::Locale::getRoot()).toUTF8String(lowered);
}

}  // namespace lexatlas
