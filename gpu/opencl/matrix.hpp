#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "compute/ops/rows.hpp"
#include "gpu/opencl/array.hpp"

namespace lexatlas::opencl {

/// A sparse matrix on the device. A kernel takes it as three arguments: offsets, columns, values.
class DeviceMatrix final : public DeviceRows {
public:
    /// Where it has entries. Counts and the weights made from them share one.
    struct Pattern {
        std::size_t width;
        Array<std::uint64_t> offsets;
        Array<Index> columns;
    };

    DeviceMatrix(Pattern pattern, Array<float> values);
    /// With the pattern of `like`.
    DeviceMatrix(const DeviceMatrix& like, Array<float> values);
    DeviceMatrix(Gpu& gpu, const SparseMatrix& host);

    /// The rows themselves if they are on this device, else a copy there.
    static std::shared_ptr<const DeviceMatrix> resident(Gpu& gpu, const Rows& rows);

    [[nodiscard]] Shape shape() const override;
    [[nodiscard]] const Matrix& host() const override;
    [[nodiscard]] SparseMatrix download() const;
    [[nodiscard]] std::size_t rows() const { return shape().rows; }
    [[nodiscard]] const Array<std::uint64_t>& offsets() const { return pattern_->offsets; }

    void pass_to(Arguments& arguments) const;

private:
    std::shared_ptr<const Pattern> pattern_;
    Array<float> values_;
    mutable Rows host_;
};

using SharedMatrix = std::shared_ptr<const DeviceMatrix>;

/// Runs a kernel that makes rows of unknown lengths. With no `columns` it writes the length of row
/// r to offsets[r + 1], and otherwise the entries from offsets[r] on.
using RowWriter = std::function<void(const Array<std::uint64_t>& offsets,
                                     const Array<Index>& columns, const Array<float>& values)>;

/// Calls `write` once to count, and once to fill.
DeviceMatrix collect_rows(Gpu& gpu, std::size_t rows, std::size_t width, const RowWriter& write);

}  // namespace lexatlas::opencl
