#include "compute/cpu/blas.hpp"

#include <hwy/targets.h>

#include "compute/cpu/eigen_routines.hpp"

namespace lexatlas::cpu {
namespace {

const EigenRoutines& widest_routines() {
#ifdef __x86_64__
    // Asking the processor takes as long as a small product.
    static const auto targets = hwy::SupportedTargets();
    if ((targets & HWY_AVX3) != 0) return eigen_avx512;
    if ((targets & HWY_AVX2) != 0) return eigen_avx2;
#endif
    return eigen_baseline;
}

}  // namespace

void multiply(const DenseProduct<float>& product) {
    widest_routines().multiply_floats(product);
}

void multiply(const DenseProduct<double>& product) {
    widest_routines().multiply_doubles(product);
}

bool factor(const DenseView<double>& a) {
    return widest_routines().factor(a);
}

void divide(const DenseView<double>& x, const DenseView<double>& l, bool transpose) {
    widest_routines().divide(x, l, transpose);
}

std::string eigen_version() {
    return widest_routines().version;
}

}  // namespace lexatlas::cpu
