#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "corpora/options.hpp"

namespace lexatlas {

/// A whole table of numbers and dates.
struct TableCells {
    char delimiter = ',';
    /// The header, if there is one, and then all rows that are not empty. Cells are trimmed.
    std::vector<std::vector<std::string>> rows{};
};

/// Finds the delimiter and skips a title, as for documents. Only `input`'s dialect is looked at.
TableCells read_cells(std::string_view text, const std::string& source, const Input& input);

}  // namespace lexatlas
