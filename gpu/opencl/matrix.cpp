#include "gpu/opencl/matrix.hpp"

#include <numeric>

namespace lexatlas::opencl {

DeviceMatrix::DeviceMatrix(Pattern pattern, Array<float> values)
    : pattern_(std::make_shared<const Pattern>(std::move(pattern))), values_(std::move(values)) {}

DeviceMatrix::DeviceMatrix(const DeviceMatrix& like, Array<float> values)
    : pattern_(like.pattern_), values_(std::move(values)) {}

DeviceMatrix::DeviceMatrix(Gpu& gpu, const SparseMatrix& host)
    : DeviceMatrix(
          {.width = host.width, .offsets = {gpu, host.offsets}, .columns = {gpu, host.columns}},
          {gpu, host.values}) {}

SharedMatrix DeviceMatrix::resident(Gpu& gpu, const Rows& rows) {
    SharedMatrix own = std::dynamic_pointer_cast<const DeviceMatrix>(rows);
    if (own && own->pattern_->offsets.is_on(gpu)) return own;
    auto copy = std::make_shared<DeviceMatrix>(gpu, rows->host().sparse());
    copy->host_ = rows;
    return copy;
}

DeviceRows::Shape DeviceMatrix::shape() const {
    return {
        .rows = pattern_->offsets.size() - 1, .width = pattern_->width, .nonzeros = values_.size()};
}

const Matrix& DeviceMatrix::host() const {
    if (!host_) host_ = host_rows(download());
    return host_->host();
}

SparseMatrix DeviceMatrix::download() const {
    const auto& [width, offsets, columns] = *pattern_;
    return {.width = width,
            .offsets = offsets.download(),
            .columns = columns.download(),
            .values = values_.download()};
}

void DeviceMatrix::pass_to(Arguments& arguments) const {
    arguments.add(pattern_->offsets);
    arguments.add(pattern_->columns);
    arguments.add(values_);
}

DeviceMatrix collect_rows(Gpu& gpu, std::size_t rows, std::size_t width, const RowWriter& write) {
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
