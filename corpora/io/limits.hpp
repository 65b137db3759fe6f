#pragma once

#include <cstddef>

// Past these, an input is refused. docs/inputs.md lists them.

namespace lexatlas {

/// One record or one document, once decompressed.
inline constexpr std::size_t max_record_bytes = std::size_t{256} << 20;

/// Compressed data may grow by this factor, once it is past `max_record_bytes`.
inline constexpr std::size_t max_expansion = 1000;

/// The files in an archive, whose names are all held.
inline constexpr std::size_t max_members = 1'000'000;

/// A spreadsheet's XML, of which we keep only the cells, may unpack to so many bytes,
inline constexpr std::size_t max_workbook_bytes = std::size_t{4} << 30;
/// and grow by this factor once it is past `max_record_bytes`. Real ones grow by 5 to 50.
inline constexpr std::size_t max_workbook_expansion = 200;
/// The memory for a spreadsheet's cells.
inline constexpr std::size_t max_sheet_bytes = std::size_t{512} << 20;
/// Excel allows 32,767 characters.
inline constexpr std::size_t max_cell_bytes = std::size_t{16} << 20;

}  // namespace lexatlas
