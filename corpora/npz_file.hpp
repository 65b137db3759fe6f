#pragma once

#include "core/output_file.hpp"
#include "core/sparse_matrix.hpp"

namespace lexatlas {

/// As `scipy.sparse.save_npz` does, without compression.
void write_npz(const SparseMatrix& matrix, OutputFile& file);

}  // namespace lexatlas
