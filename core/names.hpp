#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace lexatlas {

/// An enumeration that users spell out offers `names_of(Enum)`: its names, in order.
template <class Enum>
concept Named = requires(Enum value) { names_of(value); };

template <Named Enum>
std::string_view name_of(Enum value) {
    return names_of(value).at(static_cast<std::size_t>(value));
}

/// `what` is the option or field that the name was given for.
template <Named Enum>
Enum parse_name(std::string_view name, std::string_view what) {
    const auto names = names_of(Enum{});
    const auto found = std::ranges::find(names, name);
    if (found != names.end()) return static_cast<Enum>(found - names.begin());
    std::string message = std::string(what) + ": \"" + std::string(name) + "\" is not one of";
    for (const std::string_view known : names) (message += ' ').append(known) += ',';
    message.pop_back();
    throw UsageError(message);
}

}  // namespace lexatlas
