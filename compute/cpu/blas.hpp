#pragma once

#include <string>

#include "compute/ops/dense_view.hpp"

// Dense algebra by Eigen, on the calling thread, with the widest instructions that the processor
// has. Many threads may call at once. The bits of a result depend on its shape, so cut work into
// parts by its size and never by the number of threads.

namespace lexatlas::cpu {

void multiply(const DenseProduct<float>& product);
void multiply(const DenseProduct<double>& product);

/// Replaces the lower triangle of a small row-major a by l, where a = l l'. False if there is none.
bool factor(const DenseView<double>& a);
/// x = x inverse(l), for the lower triangle of a row-major l, or for its transpose.
void divide(const DenseView<double>& x, const DenseView<double>& l, bool transpose);

std::string eigen_version();

}  // namespace lexatlas::cpu
