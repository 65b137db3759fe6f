#pragma once

#include <string>
#include <vector>

#include "core/strings.hpp"

namespace lexatlas {

enum class CellType : std::uint8_t { text, integer, real, date, date_time };

struct TableColumn {
    // NOLINTNEXTLINE(*-explicit-constructor): a table's columns are listed in place.
    TableColumn(std::string heading, CellType of_cells = CellType::text)
        : name(std::move(heading)), type(of_cells) {}

    std::string name;
    CellType type;
    /// As CSV would have them, and in ISO 8601. An empty one is missing.
    StringList cells{};
};

/// The type in which all of these cells would read back as they are written.
CellType type_of(const StringList& cells);

/// A whole table, on its way to a format that has types.
using HeldTable = std::vector<TableColumn>;

}  // namespace lexatlas
