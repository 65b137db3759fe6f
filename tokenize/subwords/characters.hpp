#pragma once

#include <unicode/uchar.h>

#include <cstdint>
#include <string>
#include <string_view>

// Characters of UTF-8 text. Broken text gives wrong characters, but is never read past its end.

namespace lexatlas::subwords {

inline bool continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

/// The character that starts at `at`, which moves past it.
inline UChar32 next_character(std::string_view text, std::size_t& at) {
    const auto lead = static_cast<std::uint8_t>(text[at++]);
    if (lead < 0x80) return lead;
    const int more = 1 + static_cast<int>(lead >= 0xE0) + static_cast<int>(lead >= 0xF0);
    UChar32 character = lead & (0x3F >> more);
    for (int i = 0; i < more && at < text.size() && continues_character(text[at]); ++i) {
        character = character << 6 | (text[at++] & 0x3F);
    }
    return character;
}

/// The character that ends at `at`, which moves to its start.
inline UChar32 previous_character(std::string_view text, std::size_t& at) {
    --at;
    while (at > 0 && continues_character(text[at])) --at;
    std::size_t start = at;
    return next_character(text, start);
}

inline void append_character(std::string& text, UChar32 character) {
    if (character < 0x80) {
        text.push_back(static_cast<char>(character));
        return;
    }
    int more = 1 + static_cast<int>(character >= 0x800) + static_cast<int>(character >= 0x10000);
    text.push_back(static_cast<char>(0xFF80 >> more | character >> (6 * more)));
    while (more-- > 0) text.push_back(static_cast<char>(0x80 | (character >> (6 * more) & 0x3F)));
}

inline bool is_white_space(UChar32 character) {
    if (character < 0x80) return character == ' ' || (character >= '\t' && character <= '\r');
    return character <= 0x3000 && u_isUWhiteSpace(character) != 0;
}

inline std::string_view without_leading_space(std::string_view text) {
    for (std::size_t at = 0; !text.empty() && is_white_space(next_character(text, at)); at = 0) {
        text.remove_prefix(at);
    }
    return text;
}

inline std::string_view without_trailing_space(std::string_view text) {
    for (std::size_t at = text.size(); at > 0 && is_white_space(previous_character(text, at));) {
        text = text.substr(0, at);
    }
    return text;
}

inline bool dates_from(UChar32 character, std::uint8_t latest_unicode) {
    UVersionInfo age{};
    u_charAge(character, age);
    return age[0] <= latest_unicode;
}

/// Whether a character is in one of some general categories (U_GC_..._MASK). BERT's rules in the
/// `tokenizers` package go by Unicode 8, and so take any later character for a letter.
inline bool in_bert_category(UChar32 character, std::uint32_t categories) {
    // These have changed their category since.
    if (character == 0x166D || character == 0x111C9) return (categories & U_GC_PO_MASK) != 0;
    if (character == 0x1734) return (categories & U_GC_MN_MASK) != 0;
    if (character == 0x1885 || character == 0x1886 || character == 0xA9BD) return false;
    return (U_GET_GC_MASK(character) & categories) != 0 && dates_from(character, 8);
}

}  // namespace lexatlas::subwords
