#pragma once

#include <string>
#include <string_view>

// What lib/lexatlas/gumbo.so offers.

namespace lexatlas {

struct Page {
    std::string text{};     ///< What a reader sees, with the title.
    std::string charset{};  ///< The first that it declares. May be empty.
};

/// Bytes that are not UTF-8 are replaced. Throws an `Error` for a page that is past the limits.
using ParsePage = void(std::string_view html, Page& page);

}  // namespace lexatlas
