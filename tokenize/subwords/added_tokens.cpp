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
    starts_token_[first] = true;
    std::vector<AddedToken>& tokens = by_first_byte_[first];
    const auto place = std::ranges::partition_point(
        tokens, [&](const AddedToken& other) { return other.text.size() >= token.text.size(); });
    tokens.insert(place, std::move(token));
}

AddedTokens::Cut AddedTokens::cut(std::string_view text) const {
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto first = static_cast<std::uint8_t>(text[at]);
        if (!starts_token_[first]) continue;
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
