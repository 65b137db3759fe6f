#pragma once

#include <cstdint>
#include <memory>
#include <numeric>

#include "compute/ops/arithmetic.hpp"
#include "compute/ops/rows.hpp"
#include "gpu/common/array.hpp"

namespace lexatlas::gpu {

/// A matrix as a CUDA kernel's argument. OpenCL's kernels take the three arrays.
struct MatrixView {
    std::size_t rows;
    const std::uint64_t* offsets;
    const Index* columns;  ///< Null if the rows are dense.
    const float* values;

    /// The column of entry `at`, in the row that starts at `first`.
    [[nodiscard]] LEXATLAS_SHARED Index column(std::uint64_t first, std::uint64_t at) const {
        return columns ? columns[at] : static_cast<Index>(at - first);
    }
};

/// Where a matrix has entries. Counts and the weights made from them share one. Dense rows list no
/// columns, but have offsets too, so that one kernel can walk either form.
struct Pattern {
    std::size_t width;
    Array<std::uint64_t> offsets;
    Array<Index> columns;
    bool dense = false;

    static Pattern full(Runtime& gpu, std::size_t rows, std::size_t width) {
        Buffer<std::uint64_t> offsets(rows + 1);
        for (std::size_t row = 0; row <= rows; ++row) offsets[row] = row * width;
        return {.width = width, .offsets = {gpu, offsets}, .columns = {}, .dense = true};
    }
    static Pattern of(Runtime& gpu, const SparseMatrix& host) {
        return {
            .width = host.width, .offsets = {gpu, host.offsets}, .columns = {gpu, host.columns}};
    }
};

/// Rows in device memory, sparse or dense.
class DeviceMatrix final : public DeviceRows {
public:
    DeviceMatrix(std::shared_ptr<const Pattern> pattern, Array<float> values)
        : pattern_(std::move(pattern)), values_(std::move(values)) {}
    DeviceMatrix(Pattern pattern, Array<float> values)
        : DeviceMatrix(std::make_shared<const Pattern>(std::move(pattern)), std::move(values)) {}
    DeviceMatrix(Runtime& gpu, const SparseMatrix& host)
        : DeviceMatrix(Pattern::of(gpu, host), {gpu, host.values}) {}
    /// In the form that `rows` has, which it keeps as its copy on the host.
    DeviceMatrix(Runtime& gpu, const Rows& rows)
        : DeviceMatrix(rows->shape().dense
                           ? Pattern::full(gpu, rows->shape().rows, rows->shape().width)
                           : Pattern::of(gpu, rows->host().sparse()),
                       {gpu, rows->host().values()}) {
        host_ = rows;
    }

    [[nodiscard]] Shape shape() const override {
        return {.rows = rows(), .width = width(), .nonzeros = values_.size(), .dense = dense()};
    }
    [[nodiscard]] const Matrix& host() const override {
        if (!host_ && dense())
            host_ = host_rows(DenseMatrix{.width = width(), .values = values_.download()});
        if (!host_) host_ = host_rows(download());
        return host_->host();
    }
    /// Of sparse rows.
    [[nodiscard]] SparseMatrix download() const {
        return {.width = width(),
                .offsets = pattern_->offsets.download(),
                .columns = pattern_->columns.download(),
                .values = values_.download()};
    }

    [[nodiscard]] std::size_t rows() const { return pattern_->offsets.size() - 1; }
    [[nodiscard]] std::size_t width() const { return pattern_->width; }
    [[nodiscard]] bool dense() const { return pattern_->dense; }
    [[nodiscard]] const std::shared_ptr<const Pattern>& pattern() const { return pattern_; }
    [[nodiscard]] const Array<float>& values() const { return values_; }
    [[nodiscard]] MatrixView view() const {
        return {.rows = rows(),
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

inline bool is_resident(const Runtime& gpu, const Rows& rows) {
    const auto* matrix = dynamic_cast<const DeviceMatrix*>(rows.get());
    return matrix != nullptr && matrix->pattern()->offsets.is_on(gpu);
}

/// The rows themselves if they are on this GPU, else a copy there in the form that they have.
inline SharedMatrix resident(Runtime& gpu, const Rows& rows) {
    if (is_resident(gpu, rows)) return std::static_pointer_cast<const DeviceMatrix>(rows);
    return std::make_shared<const DeviceMatrix>(gpu, rows);
}

/// For a method that is sparse by nature: dense rows lose their zeros.
inline SharedMatrix resident_sparse(Runtime& gpu, const Rows& rows) {
    return resident(gpu, rows->shape().dense ? host_rows(sparse_copy(rows->host())) : rows);
}

/// Sparse rows of unknown lengths. `write(offsets, columns, values)` runs a kernel, which with no
/// `columns` writes the length of row r to offsets[r + 1], and else the entries from offsets[r] on.
template <class Write>
DeviceMatrix collect_rows(Runtime& gpu, std::size_t rows, std::size_t width, const Write& write) {
    Pattern pattern{.width = width, .offsets = zeros<std::uint64_t>(gpu, rows + 1), .columns = {}};
    write(pattern.offsets, pattern.columns, Array<float>());
    Buffer<std::uint64_t> offsets = pattern.offsets.download();
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    pattern.offsets.upload(offsets);
    pattern.columns = {gpu, offsets.back()};
    Array<float> values(gpu, offsets.back());
    if (offsets.back() > 0) write(pattern.offsets, pattern.columns, values);
    return {std::move(pattern), std::move(values)};
}

}  // namespace lexatlas::gpu
