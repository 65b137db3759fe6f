#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "corpora/options.hpp"

namespace lexatlas {

struct ReshapedJson {
    std::string records{};  ///< A list of objects.
    std::string shape{};    ///< How they were found, for a note.
};

/// The records of a JSON value that is not a plain list of objects: a list under a key, a table by
/// column, by index or split as pandas writes them, or a list of strings or of rows. Nothing for
/// an object that is itself one record. One that has a text always is, if it is `in_folder`.
std::optional<ReshapedJson> reshape_json(std::string_view json, const Input& input, bool in_folder);

/// Whether an object has `[]` at a path.
bool has_empty_list(std::string_view object, std::string_view path);

}  // namespace lexatlas
