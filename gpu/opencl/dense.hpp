#pragma once

#include <map>

#include "compute/ops/dense_ops.hpp"
#include "gpu/opencl/gpu.hpp"

namespace lexatlas::opencl {

/// A `DoubleView` as two arguments of a kernel: its array, and its place there.
struct LocatedView {
    /// As `View` in kernels/view.cl.
    struct Place {
        std::int64_t first;
        std::uint64_t rows;
        std::uint64_t columns;
        std::uint64_t row_step;
        std::uint64_t column_step;
    };

    const Array<double>* array;
    Place place;

    void pass_to(Arguments& arguments) const {
        arguments.add(*array);
        arguments.add(place);
    }
};

/// A view is a pointer, and an OpenCL 1.2 array has no address. So each matrix reserves a range of
/// the host's addresses, with no memory behind it, and views are traced back from there.
class DenseMemory {
public:
    explicit DenseMemory(Gpu& gpu) : gpu_(gpu) {}

    /// As `DenseOps::make`.
    DoubleMatrix make(std::size_t rows, std::size_t columns, std::span<const double> values);
    /// A view with no entries gets an empty array.
    [[nodiscard]] LocatedView locate(const DoubleView& view) const;

private:
    Gpu& gpu_;
    std::map<const double*, Array<double>, std::greater<>> arrays_;
    Array<double> nothing_;
};

std::unique_ptr<DenseOps> make_dense_ops(Gpu& gpu, DenseMemory& memory);

}  // namespace lexatlas::opencl
