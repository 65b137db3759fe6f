#include "gpu/common/layouts.hpp"

#include "gpu/cuda/launch.cuh"

namespace lexatlas::gpu {

using namespace cuda;

namespace {

/// One warp per row.
__global__ void densify(MatrixView matrix, std::size_t row_step, std::size_t column_step,
                        float* dense) {
    const std::size_t row = warp_number();
    if (row >= matrix.rows) return;
    const std::uint64_t first = matrix.offsets[row];
    for (auto at = first + lane_number(); at < matrix.offsets[row + 1]; at += warp_size)
        dense[row * row_step + matrix.column(first, at) * column_step] = matrix.values[at];
}

}  // namespace

Array<float> scattered(Runtime& gpu, const DeviceMatrix& matrix, std::size_t row_step,
                       std::size_t column_step) {
    Array<float> dense = zeros<float>(gpu, matrix.rows() * matrix.width());
    launch(gpu, densify, warp_per(matrix.rows()), matrix, row_step, column_step, dense);
    return dense;
}

}  // namespace lexatlas::gpu
