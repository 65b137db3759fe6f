#pragma once

#include "gpu/opencl/measurer.hpp"

namespace lexatlas::opencl {

/// The most variables that one work-group holds.
inline constexpr std::size_t largest_whole_task = group_size * held;

/// A `Kernel` in single precision, as in kernels/kernel_function.cl.
struct KernelFunction {
    explicit KernelFunction(const Kernel& kernel)
        : type(static_cast<int>(kernel.type)),
          degree(kernel.degree),
          gamma(static_cast<float>(kernel.gamma)),
          coef0(static_cast<float>(kernel.coef0)) {}

    int type;
    int degree;
    float gamma;
    float coef0;
};

QpResults solve_whole(Gpu& gpu, const Table& table, std::span<const QpTask> tasks);

/// The table and the tasks must outlive the result.
std::unique_ptr<Decomposition> make_decomposition(Gpu& gpu, const Table& table,
                                                  std::span<const QpTask> tasks, std::size_t size);

}  // namespace lexatlas::opencl
