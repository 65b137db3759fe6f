#pragma once

#include "core/output_file.hpp"
#include "core/sparse_matrix.hpp"
#include "core/strings.hpp"

namespace lexatlas {

/// As `scipy.sparse.save_npz` does, without compression. `labels` are added as an array of
/// that name, unless all are empty.
void write_npz(const SparseMatrix& matrix, const StringList& labels, OutputFile& file);

}  // namespace lexatlas
