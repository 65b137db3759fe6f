#pragma once

#include "compute/ops/kernel_ops.hpp"

namespace lexatlas::cuda {

/// A `Kernel` in single precision.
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

    /// Several at once, so that all their loads are under way before the first branch.
    template <int Count>
    __device__ void apply(float (&values)[Count]) const {
        if (type == KernelType::rbf) {
#pragma unroll
            for (float& value : values) value = expf(-gamma * value);
        } else if (type == KernelType::sigmoid) {
#pragma unroll
            for (float& value : values) value = tanhf(fmaf(gamma, value, coef0));
        } else if (type == KernelType::polynomial) {
#pragma unroll
            for (float& value : values) value = power(fmaf(gamma, value, coef0));
        }
    }

private:
    [[nodiscard]] __device__ float power(float base) const {
        float result = 1;
        for (int exponent = degree; exponent > 0; exponent /= 2) {
            if (exponent % 2 == 1) result *= base;
            base *= base;
        }
        return result;
    }
};

}  // namespace lexatlas::cuda
