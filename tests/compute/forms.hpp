#pragma once

#include <array>

#include "compute/ops/rows.hpp"

namespace lexatlas::test {

/// The same rows, held sparse and held dense.
inline std::array<Rows, 2> both_forms(const SparseMatrix& matrix) {
    const Rows sparse = host_rows(matrix);
    return {sparse, host_rows(dense_copy(sparse->host(), matrix.width))};
}

}  // namespace lexatlas::test
