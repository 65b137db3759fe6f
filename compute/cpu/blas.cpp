#include "compute/cpu/blas.hpp"

#include <hwy/targets.h>

namespace lexatlas::cpu {

const EigenRoutines& eigen() {
#ifdef __x86_64__
    // Asking the processor takes as long as a small product.
    static const auto targets = hwy::SupportedTargets();
    if ((targets & HWY_AVX3) != 0) return eigen_avx512;
    if ((targets & HWY_AVX2) != 0) return eigen_avx2;
#endif
    return eigen_baseline;
}

void multiply(const DenseProduct<float>& product) {
    eigen().multiply_floats(product);
}

}  // namespace lexatlas::cpu
