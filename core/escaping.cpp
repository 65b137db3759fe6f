#include "core/escaping.hpp"

#include <fmt/format.h>
#include <unicode/utf8.h>

namespace lexatlas {
namespace {

bool steers_a_terminal(UChar32 c) {
    return c < ' ' || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

std::string escaped(std::string_view text, bool has_lines) {
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(std::to_address(text.begin()));
    std::string result;
    for (std::ptrdiff_t at = 0; at < std::ssize(text);) {
        const std::ptrdiff_t first = at;
        UChar32 c = 0;
        U8_NEXT(bytes, at, std::ssize(text), c);  // NOLINT(*-inc-dec-in-conditions): ICU's macro.
        const bool lays_out = c == '\t' || c == '\n' || text.substr(first).starts_with("\r\n");
        if (c < 0) {
            result += fmt::format("\\x{:02x}", bytes[first]);
            at = first + 1;
        } else if (steers_a_terminal(c) && !(has_lines && lays_out)) {
            result += fmt::format("\\u{:04x}", c);
        } else {
            result += text.substr(first, at - first);
        }
    }
    return result;
}

}  // namespace

std::string escaped_line(std::string_view text) {
    return escaped(text, false);
}

std::string escaped_lines(std::string_view text) {
    return escaped(text, true);
}

}  // namespace lexatlas
