#pragma once

#include <string>
#include <string_view>

namespace lexatlas {

/// In lower-case hexadecimal.
std::string sha256_of(std::string_view bytes);

/// The name that git gives a file of these bytes: a SHA-1, in lower-case hexadecimal.
std::string git_name_of(std::string_view bytes);

/// Whether the text has the form of what these two return.
bool is_sha256(std::string_view text);
bool is_git_name(std::string_view text);

}  // namespace lexatlas
