#pragma once

#include "core/sparse_matrix.hpp"

namespace lexatlas {

/// Per term: a power of the divergence of its spread over some groups from that of all terms, which
/// says how well it tells them apart. `sums` is terms x groups. A rare term would seem to diverge
/// by chance, so each is first mixed with `mixed_mass` of the whole.
std::vector<float> topicality(const SparseMatrix& sums, double mixed_mass, double power);

}  // namespace lexatlas
