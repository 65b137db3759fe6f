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
    std::vector<std::string> kept{};    ///< And after them the feature fields.
    std::vector<std::string> labels{};  ///< `label`, and any others that hold labels.
    /// Per field of `labels`: the class that it stands for if it holds 0 or 1. Or empty.
    std::vector<std::string> flag_names{};
};

/// Finds the fields that `input` asks for, or the obvious ones, among `names`, and says which.
/// A file that is `labelled` by its folder needs no label field.
FieldChoice choose_fields(std::span<const std::string> names, const std::string& file,
                          Reading& reading, bool labelled = false);

/// The field that an option gives by name or by number. Throws if there is none.
std::string find_field(std::span<const std::string> names, const std::string& given,
                       std::string_view option, const std::string& file);

/// Whether `names` has a field that would be taken for the text.
bool names_a_text(std::span<const std::string> names, const Input& input);

}  // namespace lexatlas
