#include "tokenize/subwords/bert_normaliser.hpp"

#include <unicode/normalizer2.h>

#include <algorithm>

#include "core/error.hpp"
#include "tokenize/subwords/characters.hpp"

namespace lexatlas::subwords {
namespace {

/// The ranges are those of `tokenizers`, which leave out the start of extension E.
bool is_chinese(UChar32 c) {
    return (c >= 0x4E00 && c <= 0x9FFF) || (c >= 0x3400 && c <= 0x4DBF) ||
           (c >= 0xF900 && c <= 0xFAFF) || (c >= 0x20000 && c <= 0x2A6DF) ||
           (c >= 0x2A700 && c <= 0x2B81F) || (c >= 0x2B920 && c <= 0x2CEAF) ||
           (c >= 0x2F800 && c <= 0x2FA1F);
}

bool is_unclean(UChar32 c) {
    if (c == '\t' || c == '\n' || c == '\r') return false;
    return c == 0xFFFD || in_bert_category(c, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK);
}

/// Canonically, and by Unicode 9 as in `tokenizers`.
icu::UnicodeString decomposed(UChar32 character) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2* form = icu::Normalizer2::getNFDInstance(status);
    if (!form) throw Error("ICU's data are missing; install libicu again");
    icu::UnicodeString parts;
    if (form->getDecomposition(character, parts) == 0 || !dates_from(character, 9)) {
        parts.setTo(character);
    }
    return parts;
}

}  // namespace

BertNormaliser::BertNormaliser(const BertRules& rules) : rules_(rules) {
    for (UChar32 character = 0; character < 0x80; ++character) {
        std::string normal;
        append_normal(character, normal);
        if (normal.size() == 1) bytes_[character] = normal[0];
    }
}

void BertNormaliser::append_cased(UChar32 character, std::string& normal) const {
    append_character(normal, rules_.lower_case ? u_tolower(character) : character);
    // The only capital whose small form is two characters.
    if (rules_.lower_case && character == 0x130) append_character(normal, 0x307);
}

void BertNormaliser::append_normal(UChar32 character, std::string& normal) const {
    if (rules_.clean && is_unclean(character)) return;
    if (rules_.clean && is_white_space(character)) character = ' ';
    const bool apart = rules_.space_out_chinese && is_chinese(character);
    if (apart) normal += ' ';
    if (rules_.strip_accents) {
        const icu::UnicodeString parts = decomposed(character);
        for (int at = 0; at < parts.length(); at = parts.moveIndex32(at, 1)) {
            const UChar32 part = parts.char32At(at);
            if (!in_bert_category(part, U_GC_MN_MASK)) append_cased(part, normal);
        }
    } else {
        append_cased(character, normal);
    }
    if (apart) normal += ' ';
}

void BertNormaliser::operator()(std::string_view text, std::string& normal) const {
    const auto mapped = [&](char byte) { return bytes_[static_cast<std::uint8_t>(byte)]; };
    normal.reserve(text.size());
    while (!text.empty()) {
        std::size_t at = std::ranges::find(text, '\0', mapped) - text.begin();
        const std::size_t before = normal.size();
        normal.resize(before + at);
        std::ranges::transform(text.substr(0, at), normal.data() + before, mapped);
        while (at < text.size() && mapped(text[at]) == '\0') {
            append_normal(next_character(text, at), normal);
        }
        text.remove_prefix(at);
    }
}

}  // namespace lexatlas::subwords
