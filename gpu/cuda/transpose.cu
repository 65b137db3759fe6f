#include <bit>

#include "gpu/common/layouts.hpp"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/libraries.hpp"
#include "gpu/cuda/sort.hpp"

namespace lexatlas::gpu {

using namespace cuda;

namespace {

/// One warp per row. A key has the row above the column.
__global__ void pack_entries(MatrixView matrix, std::uint64_t* keys, Index* values) {
    const std::size_t row = warp_number();
    if (row >= matrix.rows) return;
    for (auto at = matrix.offsets[row] + lane_number(); at < matrix.offsets[row + 1];
         at += warp_size) {
        keys[at] = row << 32 | matrix.columns[at];
        values[at] = bits_of(matrix.values[at]);
    }
}

/// One thread per entry, and one past the last. Each starts the columns since the entry before.
__global__ void unpack_entries(const std::uint64_t* keys, const Index* bits, std::size_t count,
                               std::size_t width, std::uint64_t* offsets, Index* rows,
                               float* values) {
    const std::size_t at = thread_number();
    if (at > count) return;
    const std::size_t own = at < count ? static_cast<Index>(keys[at]) : width;
    for (std::size_t column = at > 0 ? static_cast<Index>(keys[at - 1]) + 1 : 0; column <= own;
         ++column)
        offsets[column] = at;
    if (at == count) return;
    rows[at] = keys[at] >> 32;
    values[at] = float_of(bits[at]);
}

}  // namespace

/// By a stable sort on the columns. cuSPARSE does the same, but has to be loaded first.
DeviceMatrix sparse_transpose(Runtime& gpu, const Rows& rows) {
    const SharedMatrix matrix = resident(gpu, rows);
    const std::size_t count = matrix->values().size();
    if (count > INT32_MAX)
        throw DeviceError("the matrix has over 2^31 entries; raise --min-df or use --device cpu");
    Array<std::uint64_t> keys(gpu, cusparse_for_all() ? 0 : count);
    Array<Index> bits(gpu, keys.size());
    if (keys.size() > 0) {
        launch(gpu, pack_entries, warp_per(matrix->rows()), *matrix, keys, bits);
        sort_by_key(gpu, keys, bits, std::bit_width(matrix->width()));
    }
    Pattern pattern{
        .width = matrix->rows(), .offsets = {gpu, matrix->width() + 1}, .columns = {gpu, count}};
    Array<float> values(gpu, count);
    if (cusparse_for_all()) {
        Libraries(as_cuda(gpu))
            .sparse()
            .transpose(csr_of(*matrix), pattern.offsets.data(), pattern.columns.data(),
                       values.data());
    } else {
        launch(gpu, unpack_entries, thread_per(count + 1), keys, bits, count, matrix->width(),
               pattern.offsets, pattern.columns, values);
    }
    return {std::move(pattern), std::move(values)};
}

}  // namespace lexatlas::gpu
