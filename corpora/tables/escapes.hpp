#pragma once

#include <string>
#include <string_view>

namespace lexatlas {

/// Undoes backslash escapes as C, JSON, Python and databases' dumps write them. The result is
/// valid UTF-8.
std::string unescape(std::string_view text);

/// Whether a cell is b'...', as Python's `csv` and pandas write a text that was never decoded.
bool is_bytes_literal(std::string_view cell);

/// Whether a backslash and an n, r or t stand between two words, as a line's end would.
bool seems_escaped(std::string_view text);

}  // namespace lexatlas
