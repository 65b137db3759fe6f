#include "tokenize/subwords/character_map.hpp"

#include <nettle/base64.h>

#include <cstring>

#include "core/error.hpp"
#include "tokenize/subwords/characters.hpp"

namespace lexatlas::subwords {
namespace {

std::string from_base64(std::string_view text) {
    std::string bytes(BASE64_DECODE_LENGTH(text.size()), '\0');
    std::size_t size = bytes.size();
    base64_decode_ctx state{};
    base64_decode_init(&state);
    if (base64_decode_update(&state, &size, reinterpret_cast<std::uint8_t*>(bytes.data()),
                             text.size(), text.data()) == 0) {
        throw Error("the character map is not base64");
    }
    bytes.resize(size);
    return bytes;
}

// A unit of the trie is a value, with the top bit set, or a node. A node's child for a byte lies at
// node ^ offset ^ byte, and has that byte as its label. Its value lies at node ^ offset.
constexpr std::uint32_t value_bit = 1U << 31;

std::uint32_t unit_label(std::uint32_t unit) {
    return unit & (value_bit | 0xFF);
}

bool unit_has_value(std::uint32_t unit) {
    return (unit & (value_bit | 0x100)) == 0x100;
}

std::uint32_t unit_offset(std::uint32_t unit) {
    return (unit >> 10) << ((unit & 0x200) >> 6);
}

int break_class(UChar32 character) {
    return u_getIntPropertyValue(character, UCHAR_GRAPHEME_CLUSTER_BREAK);
}

bool is_pictograph(UChar32 character) {
    return u_hasBinaryProperty(character, UCHAR_EXTENDED_PICTOGRAPHIC) != 0;
}

/// The end of the grapheme that starts at `at` (UAX 29). Flags, conjuncts and Hangul's jamo are
/// left apart, since any two of them have 6 bytes and so are mapped one by one anyway.
std::size_t grapheme_end(std::string_view text, std::size_t at) {
    const auto is_control = [](int kind) {
        return kind == U_GCB_CONTROL || kind == U_GCB_CR || kind == U_GCB_LF;
    };
    if (text.substr(at).starts_with("\r\n")) return at + 2;
    const UChar32 base = next_character(text, at);
    int before = break_class(base);
    if (is_control(before)) return at;
    for (std::size_t end = at; at < text.size(); at = end) {
        const UChar32 character = next_character(text, end);
        const int kind = break_class(character);
        const bool joins = kind == U_GCB_EXTEND || kind == U_GCB_ZWJ ||
                           kind == U_GCB_SPACING_MARK ||
                           (before == U_GCB_PREPEND && !is_control(kind)) ||
                           (before == U_GCB_ZWJ && is_pictograph(base) && is_pictograph(character));
        if (!joins) break;
        before = kind;
    }
    return at;
}

}  // namespace

CharacterMap::CharacterMap(std::string_view base64) {
    const std::string bytes = from_base64(base64);
    std::uint32_t size = 0;
    if (bytes.size() >= sizeof size) std::memcpy(&size, bytes.data(), sizeof size);
    if (size == 0 || size % sizeof size != 0 || size > bytes.size() - sizeof size) {
        throw Error("the character map is cut short");
    }
    units_.resize(size / sizeof size);
    std::memcpy(units_.data(), bytes.data() + sizeof size, size);
    replacements_ = bytes.substr(sizeof size + size);

    for (std::size_t node = 0; node < units_.size(); ++node) {
        if (!unit_has_value(units_[node])) continue;
        const std::size_t leaf = node ^ unit_offset(units_[node]);
        if (leaf >= units_.size() || (units_[leaf] & ~value_bit) >= replacements_.size()) {
            throw Error("the character map points outside itself");
        }
    }
    for (int code = 0; code < 0x80; ++code) {
        stays_[code] = code != '\r' && !replacement(std::string(1, static_cast<char>(code)));
    }
}

std::optional<std::string_view> CharacterMap::replacement(std::string_view text) const {
    std::size_t node = unit_offset(units_[0]);
    for (const char letter : text) {
        const auto byte = static_cast<std::uint8_t>(letter);
        node ^= byte;
        if (byte == 0 || node >= units_.size() || unit_label(units_[node]) != byte) break;
        const std::uint32_t unit = units_[node];
        node ^= unit_offset(unit);
        if (unit_has_value(unit)) return replacements_.c_str() + (units_[node] & ~value_bit);
    }
    return std::nullopt;
}

void CharacterMap::append_grapheme(std::string_view grapheme, std::string& normal) const {
    if (const auto whole = grapheme.size() < 6 ? replacement(grapheme) : std::nullopt) {
        normal += *whole;
        return;
    }
    for (std::size_t at = 0, end = 0; at < grapheme.size(); at = end) {
        next_character(grapheme, end);
        const std::string_view character = grapheme.substr(at, end - at);
        normal += character.size() == grapheme.size() ? character
                                                      : replacement(character).value_or(character);
    }
}

void CharacterMap::operator()(std::string_view text, std::string& normal) const {
    normal.reserve(text.size());
    for (std::size_t at = 0; at < text.size();) {
        std::size_t end = at;
        while (end < text.size() && stays_[static_cast<std::uint8_t>(text[end])]) ++end;
        // The last of a run may bear an accent.
        if (end > at && end < text.size()) --end;
        normal += text.substr(at, end - at);
        if (end == text.size()) return;
        at = grapheme_end(text, end);
        append_grapheme(text.substr(end, at - end), normal);
    }
}

}  // namespace lexatlas::subwords
