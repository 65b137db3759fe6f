#include "gpu/cuda/matrix.hpp"

namespace lexatlas::cuda {

DeviceMatrix::DeviceMatrix(Gpu& gpu, const SparseMatrix& host)
    : DeviceMatrix(
          Pattern{
              .width = host.width, .offsets = {gpu, host.offsets}, .columns = {gpu, host.columns}},
          {gpu, host.values}) {}

SparseMatrix DeviceMatrix::download() const {
    return {.width = pattern_->width,
            .offsets = pattern_->offsets.download(),
            .columns = pattern_->columns.download(),
            .values = values_.download()};
}

const Matrix& DeviceMatrix::host() const {
    if (!host_) host_ = host_rows(download());
    return host_->host();
}

SharedMatrix resident(Gpu& gpu, const Rows& rows) {
    auto matrix = std::dynamic_pointer_cast<const DeviceMatrix>(rows);
    if (matrix && matrix->pattern()->offsets.is_on(gpu)) return matrix;
    return std::make_shared<const DeviceMatrix>(gpu, rows);
}

}  // namespace lexatlas::cuda
