#pragma once

#include "compute/ops/kernel_ops.hpp"

namespace lexatlas::cpu {

/// Computes the lines of a kernel table, for any number of threads at once.
class Measurer {
public:
    virtual ~Measurer() = default;

    /// Writes the entries of `rows[i]` to `lines[i]`, which is padded for SIMD.
    virtual void measure(std::span<const Index> rows, std::span<float* const> lines) const = 0;
};

std::unique_ptr<Measurer> make_measurer(const TableSpec& spec);

}  // namespace lexatlas::cpu
