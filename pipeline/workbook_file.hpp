#pragma once

#include "core/journal.hpp"
#include "core/output_file.hpp"
#include "corpora/tables/held_table.hpp"

namespace lexatlas {

/// The rows that a sheet has room for under its header.
inline constexpr std::size_t most_sheet_rows = 1'048'575;

/// Writes a table as .xlsx. Texts that are too long for a cell are cut, with a warning.
void write_workbook(HeldTable table, OutputFile& file, Journal& journal);

}  // namespace lexatlas
