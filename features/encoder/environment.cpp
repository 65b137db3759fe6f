#include "features/encoder/environment.hpp"

#include <cstdlib>

#include "core/error.hpp"

namespace lexatlas {

std::optional<std::string> variable(std::initializer_list<const char*> names) {
    for (const char* name : names) {
        const char* value = secure_getenv(name);
        if (value && *value != '\0') return value;
    }
    return std::nullopt;
}

std::optional<Path> path_variable(std::initializer_list<const char*> names) {
    std::optional<std::string> path = variable(names);
    if (!path) return std::nullopt;
    if (path->starts_with("~/")) path->replace(0, 1, variable({"HOME"}).value_or("~"));
    return std::filesystem::absolute(*path);
}

Path user_cache_folder() {
    if (const auto folder = path_variable({"XDG_CACHE_HOME"})) return *folder;
    if (const auto home = path_variable({"HOME"})) return *home / ".cache";
    throw Error("there is no folder for caches, as HOME is not set; name one in XDG_CACHE_HOME");
}

}  // namespace lexatlas
