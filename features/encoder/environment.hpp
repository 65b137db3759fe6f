#pragma once

#include <initializer_list>
#include <optional>
#include <string>

#include "core/file.hpp"

namespace lexatlas {

/// The value of the first of these environment variables that is set and not empty.
std::optional<std::string> variable(std::initializer_list<const char*> names);

/// The same as an absolute path, in which a leading ~ is the home folder.
std::optional<Path> path_variable(std::initializer_list<const char*> names);

/// XDG_CACHE_HOME, or ~/.cache.
Path user_cache_folder();

}  // namespace lexatlas
