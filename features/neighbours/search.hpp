#pragma once

#include "compute/context.hpp"
#include "compute/ops/neighbour_ops.hpp"

// The exact nearest rows, sparse or dense, by their dot product: for rows of length 1, the cosine.
// Rows that outgrow a device are searched in shards.

namespace lexatlas {

/// Each row scaled to length 1. One of zeros stays so.
Matrix unit_rows(Matrix rows);

/// For each query, the `count` nearest of the rows that score more than `above`. The queries may be
/// of either form, and of any width. Equal rows score the same, and so come in order.
Neighbours nearest_rows(const Rows& rows, const Matrix& queries, std::size_t count, float above,
                        Context& context);

/// The same for each row, among the others.
Neighbours neighbour_graph(const Rows& rows, std::size_t count, float above, Context& context);

/// The same for each row, among those before it, which meets each pair once.
Neighbours earlier_neighbours(const Rows& rows, std::size_t count, float above, Context& context);

/// What it takes to compare so many queries with every row.
Work search_work(DeviceRows::Shape rows, double queries);

/// Runs of rows, each of which leaves half of the device's memory to work in.
std::vector<Batch> shards_for(const Device& device, const Matrix& rows);

}  // namespace lexatlas
