#pragma once

#include "compute/ops/kernel_ops.hpp"
#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {

/// The entries of a kernel table, as a kernel's argument.
struct TableView {
    float* entries;
    std::size_t stride;

    [[nodiscard]] __host__ __device__ float* line(std::size_t number) const {
        return entries + number * stride;
    }
};

/// Row `rows[i]` is to be measured into line `lines[i]`. The pointers are the device's.
struct FillOrder {
    const Index* rows;
    const Index* lines;
    std::size_t count;
    TableView table;
    Index width;
};

/// Computes the lines of a kernel table.
class Measurer {
public:
    virtual ~Measurer() = default;
    virtual void measure(const FillOrder& order) const = 0;
};

std::unique_ptr<Measurer> make_measurer(Gpu& gpu, const TableSpec& spec);

}  // namespace lexatlas::cuda
