#include "gpu/common/layouts.hpp"

#include "gpu/opencl/gpu.hpp"

namespace lexatlas::gpu {

using namespace opencl;

Array<float> scattered(Runtime& gpu, const DeviceMatrix& matrix, std::size_t row_step,
                       std::size_t column_step) {
    Array<float> dense = zeros<float>(gpu, matrix.rows() * matrix.width());
    run(gpu, "direct/densify", team_per(matrix.rows()), matrix, matrix.rows(), row_step,
        column_step, dense);
    return dense;
}

/// The host does it, in less time than a driver takes to compile kernels that would.
DeviceMatrix sparse_transpose(Runtime& gpu, const Rows& rows) {
    return {gpu, transpose(rows->host().sparse())};
}

}  // namespace lexatlas::gpu
