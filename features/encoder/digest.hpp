#pragma once

#include <string>
#include <string_view>

namespace lexatlas {

/// In lower-case hexadecimal.
std::string sha256_of(std::string_view bytes);

/// The name that git gives a file of these bytes: a SHA-1, in lower-case hexadecimal.
std::string git_name_of(std::string_view bytes);

}  // namespace lexatlas
