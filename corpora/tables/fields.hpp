#pragma once

#include <span>
#include <string>
#include <vector>

#include "corpora/source.hpp"

namespace lexatlas {

/// The fields of a record that play a part, named as its file spells them.
struct FieldChoice {
    std::vector<std::string> text{};
    std::string label{};  ///< Empty: none.
    std::string id{};
    std::vector<std::string> kept{};
};

/// Finds the fields that `input` asks for, or the obvious ones, among `names`, and says which.
/// A file that is `labelled` by its folder needs no label field.
FieldChoice choose_fields(std::span<const std::string> names, const std::string& file,
                          Reading& reading, bool labelled = false);

/// Whether `names` has a field that would be taken for the text.
bool names_a_text(std::span<const std::string> names, const Input& input);

}  // namespace lexatlas
