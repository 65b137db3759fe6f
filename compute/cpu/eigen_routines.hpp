#pragma once

#include "compute/ops/dense_view.hpp"

namespace lexatlas::cpu {

/// Eigen chooses its instructions when it is compiled, so it is compiled once for each set of them.
/// compute/cpu/blas.hpp says what the routines do.
struct EigenRoutines {
    const char* version;
    void (*multiply_floats)(const DenseProduct<float>&);
    void (*multiply_doubles)(const DenseProduct<double>&);
    bool (*factor)(const DenseView<double>&);
    void (*divide)(const DenseView<double>&, const DenseView<double>&, bool);
};

extern const EigenRoutines eigen_baseline;
extern const EigenRoutines eigen_avx2;
extern const EigenRoutines eigen_avx512;

}  // namespace lexatlas::cpu
