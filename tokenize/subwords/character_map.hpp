#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lexatlas::subwords {

/// SentencePiece's compiled rules of normalisation (Kudo and Richardson 2018), applied as the
/// `tokenizers` package does: the shortest rule that fits the start of a grapheme of under 6 bytes
/// replaces all of it, and otherwise each character is replaced on its own.
class CharacterMap {
public:
    /// The bytes are the size of a double-array trie in Darts-clone's layout, the trie, and the
    /// replacements to which it points, each ended by a NUL.
    explicit CharacterMap(std::string_view base64);

    void operator()(std::string_view text, std::string& normal) const;

private:
    [[nodiscard]] std::optional<std::string_view> replacement(std::string_view text) const;
    void append_grapheme(std::string_view grapheme, std::string& normal) const;

    std::vector<std::uint32_t> units_;
    std::string replacements_;
    std::array<bool, 256> stays_{};  ///< The ASCII characters that no rule replaces on their own.
};

}  // namespace lexatlas::subwords
