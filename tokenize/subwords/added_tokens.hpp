#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "core/buffer.hpp"

namespace lexatlas::subwords {

/// A token such as [MASK], which is found in the text before that is cut into words.
struct AddedToken {
    std::string text;
    Index id = no_index;
    bool whole_word = false;
    bool takes_space_before = false;
    bool takes_space_after = false;
};

class AddedTokens {
public:
    struct Cut {
        std::string_view before;
        Index id = no_index;  ///< If there is no token, `before` is the whole text.
        std::string_view after{};
    };

    void add(AddedToken token);
    /// At the leftmost token, and the longest of those.
    [[nodiscard]] Cut cut(std::string_view text) const;

private:
    [[nodiscard]] std::size_t next_start(std::string_view text, std::size_t from) const;

    std::array<std::vector<AddedToken>, 256> by_first_byte_;  ///< The longest first.
    std::string first_bytes_;
};

}  // namespace lexatlas::subwords
