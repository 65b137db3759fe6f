#pragma once

#include "corpora/io/whole_file.hpp"
#include "corpora/source.hpp"

// Spreadsheets, Parquet and Arrow.

namespace lexatlas {

constexpr bool is_binary_table(InputFormat format) {
    return format >= InputFormat::xlsx && format <= InputFormat::arrow;
}

/// Whether a file's first bytes are those of one. An .xlsx file's are those of any zip archive.
bool starts_as_binary_table(std::string_view start);

/// The content decides the format, since many a file named .xls is something else.
std::unique_ptr<Source> open_binary_table(const WholeFile& file, Reading& reading);

/// All of a small table's text. A spreadsheet gives the sheet that `input` chooses, as CSV.
std::string read_table_text(const Path& path, const Input& input, Journal& journal);

std::unique_ptr<Source> open_arrow(const WholeFile& file, Reading& reading);

}  // namespace lexatlas
