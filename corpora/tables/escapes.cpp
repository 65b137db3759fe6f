#include "corpora/tables/escapes.hpp"

#include <unicode/unistr.h>

#include <charconv>

#include "core/strings.hpp"
#include "corpora/io/text.hpp"

namespace lexatlas {
namespace {

/// The number after an escape such as `\x` at the start of a text, if it has all its digits.
std::optional<unsigned> hexadecimal(std::string_view text, std::string_view escape,
                                    std::size_t digits) {
    if (!text.starts_with(escape) || text.size() < 2 + digits) return std::nullopt;
    unsigned number = 0;
    const char* const end = &text[2] + digits;
    return std::from_chars(&text[2], end, number, 16).ptr == end ? std::optional(number)
                                                                 : std::nullopt;
}

}  // namespace

std::string unescape(std::string_view text) {
    std::string plain;
    for (std::size_t at = text.find('\\'); at < text.size() - 1 && !text.empty();
         at = text.find('\\')) {
        plain += text.substr(0, at);
        text.remove_prefix(at);
        icu::UnicodeString units;
        for (; const auto unit = hexadecimal(text, "\\u", 4); text.remove_prefix(6))
            units.append(static_cast<char16_t>(*unit));
        if (units.length() > 0) {
            units.toUTF8String(plain);
        } else if (const auto byte = hexadecimal(text, "\\x", 2)) {
            plain += static_cast<char>(*byte);
            text.remove_prefix(4);
        } else {
            const std::size_t control = std::string_view("nrt0").find(text[1]);
            plain += control == npos ? text[1] : "\n\r\t "[control];
            text.remove_prefix(2);
        }
    }
    repair_utf8(plain += text);
    return plain;
}

bool is_bytes_literal(std::string_view cell) {
    return cell.size() >= 3 && (cell.starts_with("b'") || cell.starts_with("b\"")) &&
           cell.back() == cell[1];
}

bool seems_escaped(std::string_view text) {
    const std::size_t at = text.find('\\');
    // A Windows path has "C:\new" or "\\tower".
    return at != npos && at > 0 && text[at - 1] != ':' &&
           text.substr(at + 1, 1).find_first_of("nrt") == 0;
}

}  // namespace lexatlas
