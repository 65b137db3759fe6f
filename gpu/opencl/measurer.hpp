#pragma once

#include "compute/ops/kernel_ops.hpp"
#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {

/// The entries of a kernel table. A kernel takes them as two arguments: table, stride.
struct Table {
    Array<float> entries;
    std::size_t stride;

    void pass_to(Arguments& arguments) const {
        arguments.add(entries);
        arguments.add(stride);
    }
};

/// Computes the lines of a kernel table.
class Measurer {
public:
    virtual ~Measurer() = default;
    /// Row `rows[i]` goes into line `lines[i]`.
    virtual void measure(const Array<Index>& rows, const Array<Index>& lines,
                         const Table& table) const = 0;
};

std::unique_ptr<Measurer> make_measurer(Gpu& gpu, const TableSpec& spec);

}  // namespace lexatlas::opencl
