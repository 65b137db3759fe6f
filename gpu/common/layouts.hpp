#pragma once

#include "gpu/common/matrix.hpp"

// The same entries in another order.

namespace lexatlas::gpu {

// The back end's launches.

/// A dense copy, with entry (r, c) at r * row_step + c * column_step.
Array<float> scattered(Runtime& gpu, const DeviceMatrix& matrix, std::size_t row_step,
                       std::size_t column_step);
DeviceMatrix sparse_transpose(Runtime& gpu, const Rows& rows);

/// For each column, the rows that have it. Those of dense rows are dense.
inline DeviceMatrix postings_of(Runtime& gpu, const Rows& rows) {
    const DeviceRows::Shape shape = rows->shape();
    if (!shape.dense) return sparse_transpose(gpu, rows);
    return {Pattern::full(gpu, shape.width, shape.rows),
            scattered(gpu, *resident(gpu, rows), 1, shape.rows)};
}

}  // namespace lexatlas::gpu
