#pragma once

#include <string>
#include <string_view>

// Users' file names, labels and texts must not steer a terminal. Control characters, and those that
// turn the direction of writing, become "\u001b" as in JSON, and bytes that are not UTF-8 "\x9b".

namespace lexatlas {

/// For a message, which is one line.
std::string escaped_line(std::string_view text);

/// Leaves tabs and the ends of lines.
std::string escaped_lines(std::string_view text);

}  // namespace lexatlas
