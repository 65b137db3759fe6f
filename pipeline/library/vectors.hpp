#pragma once

#include "core/sparse_matrix.hpp"
#include "lexatlas/documents.hpp"

namespace lexatlas {

inline Vectors vectors_of(const SparseMatrix& rows) {
    return {.width = rows.width,
            .offsets = {rows.offsets.begin(), rows.offsets.end()},
            .columns = {rows.columns.begin(), rows.columns.end()},
            .values = {rows.values.begin(), rows.values.end()}};
}

}  // namespace lexatlas
