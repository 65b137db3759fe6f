#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/buffer.hpp"

namespace lexatlas::label {

/// The first five give documents their labels, and say how those came to be asked.
enum class Action : std::uint8_t { suggested, drawn, opened, bulk, reviewed, skip, add, rename };

constexpr auto names_of(Action /*action*/) {
    return std::to_array<std::string_view>(
        {"suggested", "drawn", "opened", "bulk", "reviewed", "skip", "add", "rename"});
}

/// One thing that the user did, and can undo.
struct Step {
    Action action = Action::skip;
    std::vector<Index> documents{};
    /// Their labels; or the class to add; or a class and its new name, which if it is another's
    /// merges the two, and if it is empty removes the class.
    std::vector<std::string> names{};
};

}  // namespace lexatlas::label
