#pragma once

#include <cstdint>
#include <memory>

#include "compute/ops/rows.hpp"
#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {

/// A sparse matrix as a kernel's argument.
struct MatrixView {
    std::size_t rows;
    const std::uint64_t* offsets;
    const Index* columns;
    const float* values;
};

/// Where a matrix has entries. Counts and the weights made from them share one.
struct Pattern {
    std::size_t width;
    Array<std::uint64_t> offsets;
    Array<Index> columns;
};

class DeviceMatrix final : public DeviceRows {
public:
    DeviceMatrix(std::shared_ptr<const Pattern> pattern, Array<float> values)
        : pattern_(std::move(pattern)), values_(std::move(values)) {}
    DeviceMatrix(Pattern pattern, Array<float> values)
        : DeviceMatrix(std::make_shared<const Pattern>(std::move(pattern)), std::move(values)) {}
    DeviceMatrix(Gpu& gpu, const SparseMatrix& host);
    /// Keeps `rows` as its copy on the host.
    DeviceMatrix(Gpu& gpu, const Rows& rows) : DeviceMatrix(gpu, rows->host().sparse()) {
        host_ = rows;
    }

    [[nodiscard]] Shape shape() const override {
        return {.rows = pattern_->offsets.size() - 1,
                .width = pattern_->width,
                .nonzeros = values_.size()};
    }
    [[nodiscard]] const Matrix& host() const override;
    [[nodiscard]] SparseMatrix download() const;

    [[nodiscard]] const std::shared_ptr<const Pattern>& pattern() const { return pattern_; }
    [[nodiscard]] MatrixView view() const {
        return {.rows = shape().rows,
                .offsets = pattern_->offsets.data(),
                .columns = pattern_->columns.data(),
                .values = values_.data()};
    }

private:
    std::shared_ptr<const Pattern> pattern_;
    Array<float> values_;
    mutable Rows host_;
};

using SharedMatrix = std::shared_ptr<const DeviceMatrix>;

/// The rows themselves if they are on this GPU, else a copy there.
SharedMatrix resident(Gpu& gpu, const Rows& rows);

}  // namespace lexatlas::cuda
