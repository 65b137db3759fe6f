#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/sparse_matrix.hpp"

namespace lexatlas {

struct LibsvmEntry {
    Index index;
    double value;
};

/// Takes the next word off `line`. Empty at its end.
std::string_view next_word(std::string_view& line);

/// Parses `index:value ...` into `entries`, or throws. Indices must ascend and stay below 2^31.
void parse_libsvm_entries(std::string_view line, std::vector<LibsvmEntry>& entries);

/// Parses a whole line of data, and returns its label.
double parse_libsvm_record(std::string_view line, std::vector<LibsvmEntry>& entries);

/// Adds the entries that are not 0 as a row, and widens the matrix to hold all of them.
void append_row(std::span<const LibsvmEntry> entries, SparseMatrix& matrix);

/// Appends " index:value" for each entry, with `shift` added to its column.
void append_libsvm_entries(const SparseRow& row, Index shift, std::string& text);

}  // namespace lexatlas
