#pragma once

#include "compute/ops/kernel_ops.hpp"
#include "gpu/common/array.hpp"

namespace lexatlas::gpu {

/// The entries of a kernel table.
struct Table {
    Index width;
    std::size_t stride;
    Array<float> entries;
};

/// A `Kernel` in single precision. opencl/kernels/kernel_function.cl has the same layout.
struct KernelFunction {
    KernelType type;
    int degree;
    float gamma;
    float coef0;

    static KernelFunction of(const Kernel& kernel) {
        return {.type = kernel.type,
                .degree = kernel.degree,
                .gamma = static_cast<float>(kernel.gamma),
                .coef0 = static_cast<float>(kernel.coef0)};
    }
};

}  // namespace lexatlas::gpu
