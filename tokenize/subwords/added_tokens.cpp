#include "tokenize/subwords/added_tokens.hpp"

#include <algorithm>

#include "tokenize/subwords/characters.hpp"

namespace lexatlas::subwords {
namespace {

/// \w of a regular expression (UTS 18).
bool is_of_word(UChar32 character) {
    return u_isUAlphabetic(character) != 0 ||
           u_hasBinaryProperty(character, UCHAR_JOIN_CONTROL) != 0 ||
           (U_GET_GC_MASK(character) & (U_GC_M_MASK | U_GC_ND_MASK | U_GC_PC_MASK)) != 0;
}

bool touches_word(std::string_view text, std::size_t start, std::size_t end) {
    return (start > 0 && is_of_word(previous_character(text, start))) ||
           (end < text.size() && is_of_word(next_character(text, end)));
}

}  // namespace

void AddedTokens::add(AddedToken token) {
    if (token.text.empty()) return;
    const auto first = static_cast<std::uint8_t>(token.text[0]);
    std::vector<AddedToken>& tokens = by_first_byte_[first];
    if (tokens.empty()) first_bytes_ += token.text[0];
    const auto place = std::ranges::partition_point(
        tokens, [&](const AddedToken& other) { return other.text.size() >= token.text.size(); });
    tokens.insert(place, std::move(token));
}

std::size_t AddedTokens::next_start(std::string_view text, std::size_t from) const {
    if (first_bytes_.empty()) return text.size();
    if (first_bytes_.size() == 1) return text.find(first_bytes_[0], from);
    const auto starts_token = [&](std::uint8_t byte) { return !by_first_byte_[byte].empty(); };
    return std::find_if(text.begin() + from, text.end(), starts_token) - text.begin();
}

AddedTokens::Cut AddedTokens::cut(std::string_view text) const {
    for (std::size_t at = next_start(text, 0); at < text.size(); at = next_start(text, at + 1)) {
        const auto first = static_cast<std::uint8_t>(text[at]);
        const auto token = std::ranges::find_if(by_first_byte_[first], [&](const AddedToken& one) {
            return text.substr(at).starts_with(one.text);
        });
        if (token == by_first_byte_[first].end()) continue;
        const std::size_t end = at + token->text.size();
        if (token->whole_word && touches_word(text, at, end)) {
            at = end - 1;
            continue;
        }
        const std::string_view before = text.substr(0, at);
        const std::string_view after = text.substr(end);
        return {.before = token->takes_space_before ? without_trailing_space(before) : before,
                .id = token->id,
                .after = token->takes_space_after ? without_leading_space(after) : after};
    }
    return {.before = text};
}

}  // namespace lexatlas::subwords
