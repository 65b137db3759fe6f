#include "tokenize/clean/quotes.hpp"

#include <algorithm>
#include <array>

#include "core/strings.hpp"

namespace lexatlas {
namespace {

bool is_quoted(std::string_view line) {
    return line.starts_with('>') || line.starts_with("|>") || line.starts_with("&gt;");
}

bool ends_with_a_verb_of_writing(std::string_view line) {
    constexpr std::array endings{"wrote:", "writes:", "schrieb:", "écrit :", "escribió:", "写道："};
    return std::ranges::any_of(endings, [&](const char* ending) { return line.ends_with(ending); });
}

/// Outlook puts the earlier message below the reply, unmarked but for its header.
bool starts_an_earlier_message(std::string_view line, std::string_view next) {
    return (line.starts_with("--") &&
            ascii_lower(line).find("original message") != std::string::npos) ||
           (line.starts_with("From:") && next.starts_with("Sent:"));
}

}  // namespace

Message split_message(std::string_view text) {
    constexpr std::string_view field = "Subject: ";
    const std::size_t end = std::min(text.find("\n\n"), text.find("\r\n\r\n"));
    const bool starts_with_a_field = text.find(": ") == text.find(' ') - 1;
    if (end == std::string_view::npos || !starts_with_a_field) return {.body = text};
    for (const std::string_view line : split(text.substr(0, end), '\n')) {
        if (line.starts_with(field))
            return {.subject = trim(line.substr(field.size())), .body = trim(text.substr(end))};
    }
    return {.body = text};
}

std::string strip_quotes(std::string_view text) {
    std::vector<std::string_view> lines = split(text, '\n');
    std::ranges::transform(lines, lines.begin(), trim);
    std::erase(lines, "");
    std::string own;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string_view next = i + 1 < lines.size() ? lines[i + 1] : "";
        if (i > 0 && starts_an_earlier_message(lines[i], next)) break;
        if (is_quoted(lines[i]) || (ends_with_a_verb_of_writing(lines[i]) && is_quoted(next)))
            continue;
        (own += lines[i]) += '\n';
    }
    return own;
}

}  // namespace lexatlas
