#include "gpu/cuda/transpose.hpp"

#include <bit>

#include "core/error.hpp"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/primitives.hpp"

namespace lexatlas::cuda {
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

DeviceMatrix transpose(Gpu& gpu, const DeviceMatrix& matrix) {
    const auto [rows, width, count, dense] = matrix.shape();
    if (count > INT32_MAX)
        throw DeviceError("the matrix has over 2^31 entries; raise --min-df or use --device cpu");
    Array<std::uint64_t> keys(gpu, count);
    Array<Index> bits(gpu, count);
    launch(pack_entries, warp_per(rows), matrix.view(), keys.data(), bits.data());
    sort_by_key(gpu, keys, bits, std::bit_width(width));
    Pattern pattern{.width = rows, .offsets = {gpu, width + 1}, .columns = {gpu, count}};
    Array<float> values(gpu, count);
    launch(unpack_entries, thread_per(count + 1), keys.data(), bits.data(), count, width,
           pattern.offsets.data(), pattern.columns.data(), values.data());
    return {std::move(pattern), std::move(values)};
}

}  // namespace lexatlas::cuda
