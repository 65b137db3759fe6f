#include "gpu/opencl/matrix.hpp"

#include <numeric>

namespace lexatlas::opencl {

Matrix::Matrix(Pattern pattern, Array<float> values)
    : pattern_(std::make_shared<const Pattern>(std::move(pattern))), values_(std::move(values)) {}

Matrix::Matrix(const Matrix& like, Array<float> values)
    : pattern_(like.pattern_), values_(std::move(values)) {}

Matrix::Matrix(Gpu& gpu, const SparseMatrix& host)
    : Matrix({.width = host.width, .offsets = {gpu, host.offsets}, .columns = {gpu, host.columns}},
             {gpu, host.values}) {}

SharedMatrix Matrix::resident(Gpu& gpu, const Rows& rows) {
    SharedMatrix own = std::dynamic_pointer_cast<const Matrix>(rows);
    if (own && own->pattern_->offsets.is_on(gpu)) return own;
    auto copy = std::make_shared<Matrix>(gpu, rows->host());
    copy->host_ = rows;
    return copy;
}

DeviceRows::Shape Matrix::shape() const {
    return {
        .rows = pattern_->offsets.size() - 1, .width = pattern_->width, .nonzeros = values_.size()};
}

const SparseMatrix& Matrix::host() const {
    if (!host_) host_ = host_rows(download());
    return host_->host();
}

SparseMatrix Matrix::download() const {
    const auto& [width, offsets, columns] = *pattern_;
    return {.width = width,
            .offsets = offsets.download(),
            .columns = columns.download(),
            .values = values_.download()};
}

void Matrix::pass_to(Arguments& arguments) const {
    arguments.add(pattern_->offsets);
    arguments.add(pattern_->columns);
    arguments.add(values_);
}

Matrix collect_rows(Gpu& gpu, std::size_t rows, std::size_t width, const RowWriter& write) {
    Array<std::uint64_t> offsets = zeros<std::uint64_t>(gpu, rows + 1);
    write(offsets, {}, {});
    Buffer<std::uint64_t> sums = offsets.download();
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    offsets.upload(sums);
    Array<Index> columns(gpu, sums.back());
    Array<float> values(gpu, sums.back());
    if (sums.back() > 0) write(offsets, columns, values);
    return {{.width = width, .offsets = std::move(offsets), .columns = std::move(columns)},
            std::move(values)};
}

}  // namespace lexatlas::opencl
