#pragma once

#include <string>
#include <vector>

#include "core/file.hpp"

namespace lexatlas {

/// A class that the user names, whether or not it has examples.
struct ClassDescription {
    std::string label{};
    std::string description{};

    /// What stands in for its examples: the label as words, and the description.
    [[nodiscard]] std::string text() const;
};

/// From a CSV file with the column `label`, and perhaps `description`.
std::vector<ClassDescription> read_class_list(const Path& path);

}  // namespace lexatlas
