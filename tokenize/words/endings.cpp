#include "tokenize/words/endings.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "tokenize/words/ascii_words.hpp"

namespace lexatlas {
namespace {

constexpr std::string_view curly_apostrophe = "’";

bool is_of_kind(std::string_view text, std::size_t at, unsigned kinds) {
    return at < text.size() && (ascii::kind_of(text[at]) & kinds) != 0;
}

/// The ASCII letters before `at`, unless they are the tail of a word with digits or accents.
std::string_view letters_before(std::string_view text, std::size_t at) {
    std::size_t first = at;
    while (first > 0 && is_of_kind(text, first - 1, ascii::letter)) --first;
    const bool accented = first >= 2 && text[first - 2] >= '\xC3' && text[first - 2] <= '\xC9';
    const bool is_tail = accented || is_of_kind(text, first - 1, ascii::digit | ascii::underscore);
    return is_tail ? "" : text.substr(first, at - first);
}

bool starts_with_a_vowel(std::string_view text) {
    // Those with accents are nearly all of Latin-1's letters, and œ.
    return std::string_view("aeiouhy\xC3\xC5").find(ascii::lower(text.front())) != npos;
}

/// French, Italian and Catalan drop a short word's last vowel before another vowel.
bool is_elided(std::string_view word) {
    constexpr auto words = std::to_array<std::string_view>(
        {"all",  "anch",   "c",      "coll",  "com",   "cos",    "d",     "dall",
         "dell", "dov",    "j",      "jusqu", "l",     "lorsqu", "m",     "n",
         "nell", "nessun", "puisqu", "qu",    "quell", "quelqu", "quest", "quoiqu",
         "s",    "senz",   "sull",   "t",     "tutt",  "un",     "v"});
    return word.size() <= 6 && std::ranges::binary_search(words, ascii_lower(word));
}

Ending ending_at(std::string_view text, std::size_t at) {
    if (!is_of_kind(text, at - 1, ascii::letter)) return {};
    const std::string_view rest = text.substr(at);
    const auto ending = [&](std::string_view mark, std::string_view barred, unsigned barred_kinds) {
        const bool goes_on = is_of_kind(rest, mark.size(), barred_kinds) ||
                             rest.substr(mark.size(), 1).find_first_of(barred) == 0;
        return goes_on ? Ending{} : Ending{.at = at, .size = mark.size(), .folded = mark};
    };
    if (rest.starts_with("++")) return ending("++", "+", ascii::letter);
    if (rest.starts_with('+')) return ending("+", "-=(", ascii::alphanumeric);
    if (rest.starts_with('#'))
        return letters_before(text, at).size() == 1 ? ending("#", "#", ascii::letter) : Ending{};
    if (!rest.starts_with('\'') && !rest.starts_with(curly_apostrophe)) return {};
    const std::size_t size = rest.starts_with('\'') ? 1 : curly_apostrophe.size();
    const bool elides = rest.size() > size && starts_with_a_vowel(rest.substr(size)) &&
                        is_elided(letters_before(text, at));
    return elides ? Ending{.at = at, .size = size, .folded = "'"} : Ending{};
}

using Block [[gnu::vector_size(16)]] = char;

/// Whether any byte can start an ending.
bool may_hold_an_ending(Block bytes) {
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(
        (bytes == '+') | (bytes == '#') | (bytes == '\'') | (bytes == curly_apostrophe.front()));
    return (halves[0] | halves[1]) != 0;
}

}  // namespace

Ending find_ending(std::string_view text) {
    for (std::size_t base = 0; base < text.size(); base += sizeof(Block)) {
        const std::size_t end = std::min(base + sizeof(Block), text.size());
        if (end >= sizeof(Block)) {
            Block bytes;
            std::memcpy(&bytes, &text[end - sizeof bytes], sizeof bytes);
            if (!may_hold_an_ending(bytes)) continue;
        }
        for (std::size_t at = base; at < end; ++at) {
            const char c = text[at];
            if (c != '+' && c != '#' && c != '\'' && c != curly_apostrophe.front()) continue;
            if (const Ending found = ending_at(text, at); found.size > 0) return found;
        }
    }
    return {};
}

}  // namespace lexatlas
