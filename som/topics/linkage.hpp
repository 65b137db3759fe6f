#pragma once

#include <span>
#include <vector>

#include "core/sparse_matrix.hpp"

namespace lexatlas {

/// Rows x rows: the products of the scaled rows, once their weighted mean is taken away and they
/// have length 1.
std::vector<float> centred_cosines(const SparseMatrix& rows, std::span<const float> scales,
                                   std::span<const double> weights);

/// Groups topics by average linkage, and stops near `about` groups, where the next join would be
/// the worst step down. Each topic has the sum of its documents' vectors, and their number. Returns
/// each topic's group, numbered from the largest.
std::vector<Index> group_alike(SparseMatrix sums, std::span<const std::size_t> sizes, double about);

/// Per group: the sum of its members' sizes.
std::vector<std::size_t> group_sizes(std::span<const Index> groups,
                                     std::span<const std::size_t> sizes);

}  // namespace lexatlas
