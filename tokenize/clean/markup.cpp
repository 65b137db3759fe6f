#include "tokenize/clean/markup.hpp"

#include <libxml/HTMLparser.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/strings.hpp"

namespace lexatlas {
namespace {

constexpr auto npos = std::string_view::npos;

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

constexpr bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

constexpr bool is_alphanumeric(char c) {
    return is_digit(c) || is_letter(c);
}

std::size_t end_of_name(std::string_view text, std::size_t at) {
    while (at < text.size() && is_alphanumeric(text[at])) ++at;
    return at;
}

std::size_t start_of_name(std::string_view text, std::size_t at) {
    while (at > 0 && is_alphanumeric(text[at - 1])) --at;
    return at;
}

const xmlChar* as_xml(const std::string& name) {
    return reinterpret_cast<const xmlChar*>(name.c_str());
}

/// A stretch of the text, and the character that replaces it. Empty where there is none.
struct Match {
    std::size_t first = 0;
    std::size_t last = 0;
    char32_t replacement = ' ';
};

/// Replaces what `find(text, from)` finds. `text` may be a view of `scratch`.
template <class Find>
std::string_view replace_all(std::string_view text, std::string& scratch, const Find& find) {
    std::string result;
    std::size_t done = 0;
    for (Match match = find(text, 0); match.last > 0; match = find(text, done)) {
        result += text.substr(done, std::max(match.first, done) - done);
        icu::UnicodeString(static_cast<UChar32>(match.replacement)).toUTF8String(result);
        done = match.last;
    }
    if (done == 0) return text;
    result += text.substr(done);
    return scratch = std::move(result);
}

/// The entity that ends at a semicolon. Exports often lose the ampersand of the commonest ones.
Match entity_before(std::string_view text, std::size_t semicolon) {
    std::size_t first = start_of_name(text, semicolon);
    const std::string name(text.substr(first, std::min<std::size_t>(semicolon - first, 10)));
    const auto take = [&](char c) {
        const bool found = text.substr(0, first).ends_with(c);
        first -= found ? 1 : 0;
        return found;
    };
    std::uint32_t code = 0;
    if (take('#')) {
        const bool hexadecimal = name.starts_with('x') || name.starts_with('X');
        const char* const end = name.data() + name.size();
        if (std::from_chars(name.data() + (hexadecimal ? 1 : 0), end, code, hexadecimal ? 16 : 10)
                .ptr != end) {
            return {};
        }
        const bool punctuation =
            (code >= '"' && code <= '\'') || (code >= 0x80 && code <= 0xA0) || code >> 8 == 0x20;
        if (!take('&')) {
            if (!punctuation) return {};
            take(' ');
        }
    } else if (take('&') || name == "quot" || name == "nbsp") {
        const htmlEntityDesc* entity = htmlEntityLookup(as_xml(name));
        code = entity ? entity->value : 0;
    }
    if (code == 0 || code > 0x10FFFF) return {};
    return {.first = first, .last = semicolon + 1, .replacement = code};
}

Match find_entity(std::string_view text, std::size_t from) {
    for (std::size_t at = text.find(';', from); at != npos; at = text.find(';', at + 1)) {
        if (const Match match = entity_before(text, at); match.last > 0) return match;
    }
    return {};
}

/// `<name@host>`, `vector<int>` and `a<b and c=d or e>f` are not tags: a tag is one that HTML
/// knows, a closing one, or one with attributes.
Match tag_at(std::string_view text, std::size_t open) {
    constexpr std::size_t longest_tag = 2000;
    const std::string_view rest = text.substr(open + 1, longest_tag);
    const std::size_t first = rest.starts_with('/') ? 1 : 0;
    const std::size_t last = end_of_name(rest, first);
    if (last == first || last == rest.size() || !is_letter(rest[first]) ||
        std::string_view(" \t\r\n/>").find(rest[last]) == npos) {
        return {};
    }
    const std::size_t close = rest.find_first_of("<>", last);
    if (close == npos || rest[close] != '>') return {};
    const std::string_view attributes = trim(rest.substr(last, close - last));
    const bool bare = attributes.empty() || attributes == "/";
    const std::size_t equals = attributes.find('=');
    const bool is_tag =
        bare ? first == 1 || htmlTagLookup(as_xml(std::string(rest.substr(0, last)))) != nullptr
             : equals != npos && (trim(attributes.substr(0, equals)).find(' ') == npos ||
                                  attributes.find_first_of("\"'", equals) != npos);
    return is_tag ? Match{.first = open, .last = open + close + 2} : Match{};
}

Match find_tag(std::string_view text, std::size_t from) {
    for (std::size_t at = text.find('<', from); at != npos; at = text.find('<', at + 1)) {
        if (const Match match = tag_at(text, at); match.last > 0) return match;
    }
    return {};
}

/// What a page has and does not show.
Match find_hidden(std::string_view text, std::size_t from) {
    constexpr auto kinds =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"<!--", "-->"},
                                                                      {"<style", "</style>"},
                                                                      {"<script", "</script>"},
                                                                      {"<!DOCTYPE", ">"},
                                                                      {"<!doctype", ">"}});
    for (std::size_t at = text.find('<', from); at != npos; at = text.find('<', at + 1)) {
        for (const auto& [opening, closing] : kinds) {
            if (!text.substr(at).starts_with(opening)) continue;
            const std::size_t end = text.find(closing, at);
            return end == npos ? Match{} : Match{.first = at, .last = end + closing.size()};
        }
    }
    return {};
}

/// A terminal's code for a colour, as in pasted logs.
Match find_colour(std::string_view text, std::size_t from) {
    const std::size_t at = text.find("\x1B[", from);
    if (at == npos) return {};
    return {.first = at,
            .last = std::min(text.find_first_not_of("0123456789;", at + 2), text.size() - 1) + 1};
}

Match url_around(std::string_view text, std::size_t at) {
    if (at == npos) return {};
    const auto ends_url = [](char c) {
        return c <= ' ' || (c & 0x80) != 0 || c == '"' || c == '<' || c == '>' || c == ')' ||
               c == ']';
    };
    const std::string_view rest = text.substr(at);
    return {.first = start_of_name(text, at),
            .last = at + (std::ranges::find_if(rest, ends_url) - rest.begin())};
}

Match find_url(std::string_view text, std::size_t from) {
    return url_around(text, text.find("://", from));
}

Match find_bare_url(std::string_view text, std::size_t from) {
    std::size_t at = text.find("www.", from);
    while (at != npos && start_of_name(text, at) != at) at = text.find("www.", at + 1);
    return url_around(text, at);
}

/// A long run of base64's alphabet in which letter case and digits alternate as in no word or path.
Match find_base64(std::string_view text, std::size_t from) {
    constexpr std::size_t shortest = 40;
    const auto in_alphabet = [](char c) { return is_alphanumeric(c) || c == '+' || c == '/'; };
    const auto kind = [](char c) { return is_letter(c) ? c & 0x20 : 1; };
    // Such a run covers one of every so many places, so only those are looked at.
    for (std::size_t at = from + shortest - 1; at < text.size(); at += shortest) {
        if (!in_alphabet(text[at])) continue;
        std::size_t first = at;
        while (first > from && in_alphabet(text[first - 1])) --first;
        while (at < text.size() && in_alphabet(text[at])) ++at;
        if (at - first < shortest) continue;
        std::size_t changes = 0;
        for (std::size_t i = first + 1; i < at; ++i)
            changes += kind(text[i]) != kind(text[i - 1]) ? 1 : 0;
        if (5 * changes >= 2 * (at - first)) return {.first = first, .last = at};
    }
    return {};
}

}  // namespace

std::string_view strip_markup(std::string_view text, std::string& scratch) {
    // First, so that code which a text quotes, with its marks escaped, stays.
    text = replace_all(text, scratch, find_hidden);
    // Twice, for text that was escaped twice.
    text = replace_all(text, scratch, find_entity);
    if (text.data() == scratch.data()) text = replace_all(text, scratch, find_entity);
    for (const auto find : {find_tag, find_colour, find_url, find_bare_url, find_base64}) {
        text = replace_all(text, scratch, find);
    }
    return text;
}

}  // namespace lexatlas
