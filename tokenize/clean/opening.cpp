#include "tokenize/clean/opening.hpp"

#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>

#include "core/strings.hpp"
#include "tokenize/clean/markup.hpp"
#include "tokenize/clean/quotes.hpp"

namespace lexatlas {
namespace {

bool has_a_letter(std::string_view line) {
    if (std::ranges::any_of(line, [](char c) { return c >= 'a' && c <= 'z'; })) return true;
    const icu::UnicodeString units = icu::UnicodeString::fromUTF8(line);
    for (int at = 0; at < units.length(); at = units.moveIndex32(at, 1)) {
        if (u_isalpha(units.char32At(at)) != 0) return true;
    }
    return false;
}

bool ends_a_sentence(std::string_view line) {
    constexpr std::array stops{".", ":", "!", "?", "。", "！", "？"};
    return std::ranges::any_of(stops, [&](const char* stop) { return line.ends_with(stop); });
}

bool has_few_words(std::string_view line) {
    return line.size() <= 60 && std::ranges::count(line, ' ') < 4;
}

/// "Date: 3 May" or ":Author: Ann Lee", but not "Warning: the disk is nearly full".
bool is_field(std::string_view line) {
    const std::size_t colon = line.find(": ");
    return colon != npos && line.find(' ') > colon && is_ascii(line.substr(0, colon)) &&
           (line.starts_with(':') || has_few_words(trim(line.substr(colon + 1))));
}

/// A directive, a quotation, a licence or a greeting.
bool is_aside(std::string_view line) {
    constexpr std::array openings{".. ", "#!", ">", "|>", "Copyright ", "©", "In article "};
    return std::ranges::any_of(openings,
                               [&](const char* mark) { return line.starts_with(mark); }) ||
           line.find("SPDX-") != npos || line.ends_with(" wrote:") || line.ends_with("writes:") ||
           (line.ends_with(',') && line.size() <= 20);
}

/// The length of the tag that a line starts with, or 0: `<topic>`, `[tag]`, or "(abbreviation)"
/// before a capital.
std::size_t tag_length(std::string_view line) {
    constexpr std::size_t longest_aside = 40;
    const std::size_t kind = std::string_view("<[(").find(line.substr(0, 1));
    if (line.empty() || kind == npos) return 0;
    const std::size_t close = line.find(std::string_view(">])")[kind]);
    if (close == npos) return 0;
    if (line.front() == '<') return close + 1;
    const std::string_view next = trim(line.substr(close + 1));
    const bool is_apart = line.substr(close + 1).starts_with(' ') && !next.empty() &&
                          (line.front() == '[' || (next.front() >= 'A' && next.front() <= 'Z'));
    return is_apart && close <= longest_aside ? close + 1 : 0;
}

/// A line from its first word on, past the marks of headings, lists and comments. Empty if it is no
/// prose.
std::string_view prose_in(std::string_view line) {
    for (line = trim(line); !is_aside(line);) {
        const std::size_t marks = line.find_first_not_of("#=*-+_~/%|;");
        const bool are_marks = marks != npos && (marks >= 3 || (marks > 0 && line[marks] == ' '));
        const std::size_t skipped = are_marks ? marks : tag_length(line);
        if (skipped == 0) return has_a_letter(line) && !is_field(line) ? line : std::string_view();
        line = trim(line.substr(skipped));
    }
    return {};
}

}  // namespace

std::string_view from_first_sentence(std::string_view text) {
    const std::string_view body = split_message(text).body;
    for (const std::string_view line : split(body, '\n')) {
        if (const std::string_view prose = prose_in(line); !prose.empty())
            return body.substr(prose.data() - body.data());
    }
    return trim(body.empty() ? text : body);
}

std::string gist_of(std::string_view text, std::size_t most_bytes) {
    std::string scratch;
    std::string_view subject = split_message(text).subject;
    while (ascii_lower(subject.substr(0, 4)) == "re: ") subject.remove_prefix(4);
    text = from_first_sentence(strip_markup(subject.empty() ? text : subject, scratch));
    std::string gist;
    bool after_a_break = false;
    for (const std::string_view line : split(text, '\n')) {
        if (gist.size() > most_bytes) break;
        const std::string_view prose = gist.empty() ? trim(line) : prose_in(line);
        // A title has no full stop to part it from what follows.
        if (after_a_break && !prose.empty() && !ends_a_sentence(gist)) gist += ':';
        after_a_break = prose.empty() && !gist.empty();
        for (const std::string_view word : split(prose, ' ')) {
            if (!word.empty()) gist.append(gist.empty() ? "" : " ").append(word);
        }
    }
    return gist;
}

}  // namespace lexatlas
