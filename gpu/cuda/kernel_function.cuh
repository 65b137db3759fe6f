#pragma once

#include "gpu/common/table.hpp"
#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {

/// A `Table` as a kernel's argument.
struct TableView {
    float* entries;
    std::size_t stride;

    static TableView of(const Table& table) {
        return {.entries = table.entries.data(), .stride = table.stride};
    }
    [[nodiscard]] __device__ float* line(std::size_t number) const {
        return entries + number * stride;
    }
};

/// Row `rows[i]` is to be measured into line `lines[i]`.
struct FillOrder {
    FillOrder(const Array<Index>& from, const Array<Index>& into, const Table& target)
        : rows(from.data()),
          lines(into.data()),
          count(from.size()),
          table(TableView::of(target)),
          width(target.width) {}

    const Index* rows;
    const Index* lines;
    std::size_t count;
    TableView table;
    Index width;
};

__device__ inline float raised(float base, int exponent) {
    float result = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1) result *= base;
        base *= base;
    }
    return result;
}

/// Turns entries of a table into kernel values: several at once, so that all their loads are under
/// way before the first branch.
template <int Count>
__device__ void apply_kernel(const KernelFunction& kernel, float (&values)[Count]) {
    if (kernel.type == KernelType::rbf) {
#pragma unroll
        for (float& value : values) value = expf(-kernel.gamma * value);
    } else if (kernel.type == KernelType::sigmoid) {
#pragma unroll
        for (float& value : values) value = tanhf(fmaf(kernel.gamma, value, kernel.coef0));
    } else if (kernel.type == KernelType::polynomial) {
#pragma unroll
        for (float& value : values)
            value = raised(fmaf(kernel.gamma, value, kernel.coef0), kernel.degree);
    }
}

}  // namespace lexatlas::cuda
