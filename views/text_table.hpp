#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lexatlas {

using TextRow = std::vector<std::string>;

/// In a terminal's cells.
std::size_t width_of(std::string_view text);

/// Rows as aligned columns for a terminal. `alignments` has a '<' or '>' for each column, and its
/// last one serves any further columns.
std::string text_table(const std::vector<TextRow>& rows, std::string_view alignments);

}  // namespace lexatlas
