#include "gpu/cuda/transpose.hpp"

#include <cusparse.h>

#include "core/error.hpp"
#include "gpu/cuda/launch.cuh"

namespace lexatlas::cuda {
namespace {

void check_sparse(cusparseStatus_t status) {
    if (status == CUSPARSE_STATUS_SUCCESS) return;
    throw DeviceError(std::string("cuSPARSE failed: ") + cusparseGetErrorString(status));
}

template <class From, class To>
__global__ void convert(const From* from, std::size_t count, To* to) {
    if (const std::size_t i = thread_number(); i < count) to[i] = static_cast<To>(from[i]);
}

template <class To, class From>
Array<To> converted(Gpu& gpu, const Array<From>& from) {
    Array<To> to(gpu, from.size());
    launch(convert<From, To>, thread_per(from.size()), from.data(), from.size(), to.data());
    return to;
}

}  // namespace

Matrix transpose(Gpu& gpu, const Matrix& matrix) {
    const DeviceRows::Shape shape = matrix.shape();
    if (shape.nonzeros > INT32_MAX) {
        throw DeviceError(
            "the matrix has over 2^31 entries, more than cuSPARSE can transpose; "
            "raise --min-df or use --device cpu");
    }
    const Array<int> offsets = converted<int>(gpu, matrix.pattern()->offsets);
    const Array<int> new_offsets = zeros<int>(gpu, shape.width + 1);
    Array<Index> new_columns(gpu, shape.nonzeros);
    Array<float> new_values(gpu, shape.nonzeros);

    if (shape.nonzeros > 0) {
        cusparseHandle_t handle = nullptr;
        check_sparse(cusparseCreate(&handle));
        const std::unique_ptr<cusparseContext, decltype(&cusparseDestroy)> owner(handle,
                                                                                 cusparseDestroy);
        const auto call = [&](auto function, auto last_argument) {
            check_sparse(
                function(handle, static_cast<int>(shape.rows), static_cast<int>(shape.width),
                         static_cast<int>(shape.nonzeros), matrix.view().values, offsets.data(),
                         reinterpret_cast<const int*>(matrix.view().columns), new_values.data(),
                         new_offsets.data(), reinterpret_cast<int*>(new_columns.data()), CUDA_R_32F,
                         CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1,
                         last_argument));
        };
        std::size_t bytes = 0;
        call(cusparseCsr2cscEx2_bufferSize, &bytes);
        const Array<char> scratch(gpu, bytes);
        call(cusparseCsr2cscEx2, scratch.data());
    }
    return {Pattern{.width = shape.rows,
                    .offsets = converted<std::uint64_t>(gpu, new_offsets),
                    .columns = std::move(new_columns)},
            std::move(new_values)};
}

}  // namespace lexatlas::cuda
