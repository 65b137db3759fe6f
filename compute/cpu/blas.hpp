#pragma once

#include "compute/ops/dense_view.hpp"

// Dense algebra by Eigen, on the calling thread, with the widest instructions that the processor
// has. Many threads may call at once. The bits of a result depend on its shape, so cut work into
// parts by its size and never by the number of threads.

namespace lexatlas::cpu {

/// Eigen chooses its instructions when it is compiled, so it is compiled once for each set of them.
struct EigenRoutines {
    const char* version;
    void (*multiply_floats)(const DenseProduct<float>& product);
    void (*multiply_doubles)(const DenseProduct<double>& product);
    /// Replaces the lower triangle of a small row-major a by l, where a = l l'. False if there is
    /// none.
    bool (*factor)(const DenseView<double>& a);
    /// x = x inverse(l), for the lower triangle of a row-major l, or for its transpose.
    void (*divide)(const DenseView<double>& x, const DenseView<double>& l, bool transpose);
};

extern const EigenRoutines eigen_baseline;
extern const EigenRoutines eigen_avx2;
extern const EigenRoutines eigen_avx512;

/// The widest of them that the processor can run.
const EigenRoutines& eigen();

void multiply(const DenseProduct<float>& product);

}  // namespace lexatlas::cpu
