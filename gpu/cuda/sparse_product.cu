#include "gpu/cuda/sparse_product.hpp"

#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/primitives.hpp"

namespace lexatlas::cuda {
namespace {

constexpr std::uint64_t piece_entries = 256;

/// One warp per row.
__global__ void append_ones(MatrixView matrix, Index width, std::uint64_t* offsets, Index* columns,
                            float* values) {
    const std::size_t row = warp_number();
    if (row >= matrix.rows) return;
    const std::uint64_t last = matrix.offsets[row + 1];
    for (auto at = matrix.offsets[row] + lane_number(); at <= last; at += warp_size) {
        columns[at + row] = at < last ? matrix.columns[at] : width;
        values[at + row] = at < last ? matrix.values[at] : 1;
    }
    if (lane_number() == 0) offsets[row + 1] = last + row + 1;
}

/// One warp per row. With no `columns` it only counts, into `offsets`; else it writes from there.
__global__ void keep_entries(const float* block, std::size_t rows, Index width, Index count,
                             float negligible, std::uint64_t* offsets, Index* columns,
                             float* values) {
    const std::size_t row = warp_number();
    if (row >= rows) return;
    std::uint64_t kept_count = columns ? offsets[row] : 0;
    for (Index first = 0; first < count; first += warp_size) {
        const Index column = first + lane_number();
        const float value = column < count ? block[row * width + column] : 0;
        const bool kept = fabsf(value) > (row + 1 < rows ? negligible : 0);
        const std::uint64_t place = warp_pack(kept, kept_count);
        if (!kept || !columns) continue;
        columns[place] = column;
        values[place] = value;
    }
    if (!columns && lane_number() == 0) offsets[row] = kept_count;
}

/// One warp per row's first piece, and then per further piece. A lane has four columns, and the
/// lanes that a narrow block leaves over share out the entries. Bound by the L2 cache.
__global__ void __launch_bounds__(block_threads)
    multiply_pieces(MatrixView matrix, const SparseProduct::Piece* pieces, std::size_t piece_count,
                    const float4* block, unsigned quads, float4* result, float4* partial) {
    // The full pieces come first, so that the kernel ends on short ones.
    const std::size_t piece = warp_number();
    const std::size_t row = piece - piece_count;
    if (piece >= piece_count + matrix.rows) return;
    const bool further = piece < piece_count;
    const std::uint64_t first = further ? pieces[piece].first : matrix.offsets[row];
    const std::uint64_t last =
        further ? pieces[piece].last : min(matrix.offsets[row + 1], first + piece_entries);
    const unsigned quad = lane_number() % quads;
    const unsigned teams = warp_size / quads;
    constexpr std::size_t in_flight = 4;
    float4 sum{};
    for (std::uint64_t start = first + lane_number() / quads; start < last;
         start += in_flight * teams) {
        float values[in_flight];
        float4 factors[in_flight];
#pragma unroll
        for (std::size_t k = 0; k < in_flight; ++k) {
            const std::uint64_t at = start + k * teams;
            values[k] = at < last ? __ldg(matrix.values + at) : 0;
            factors[k] = at < last
                             ? __ldg(block + std::size_t{__ldg(matrix.columns + at)} * quads + quad)
                             : float4{};
        }
#pragma unroll
        for (std::size_t k = 0; k < in_flight; ++k) {
            sum = make_float4(
                fmaf(values[k], factors[k].x, sum.x), fmaf(values[k], factors[k].y, sum.y),
                fmaf(values[k], factors[k].z, sum.z), fmaf(values[k], factors[k].w, sum.w));
        }
    }
    for (int step = warp_size / 2; step >= static_cast<int>(quads); step /= 2) {
        sum = make_float4(sum.x + __shfl_xor_sync(all_lanes, sum.x, step),
                          sum.y + __shfl_xor_sync(all_lanes, sum.y, step),
                          sum.z + __shfl_xor_sync(all_lanes, sum.z, step),
                          sum.w + __shfl_xor_sync(all_lanes, sum.w, step));
    }
    if (lane_number() < quads)
        (further ? partial + piece * quads : result + row * quads)[quad] = sum;
}

/// One thread per long row and column.
__global__ void add_pieces(const SparseProduct::LongRow* rows, std::size_t count,
                           const float* partial, std::size_t width, float* result) {
    if (thread_number() >= count * width) return;
    const SparseProduct::LongRow row = rows[thread_number() / width];
    const std::size_t column = thread_number() % width;
    double sum = result[row.row * width + column];
#pragma unroll 8
    for (Index piece = row.first_piece; piece < row.last_piece; ++piece)
        sum += partial[piece * width + column];
    result[row.row * width + column] = static_cast<float>(sum);
}

}  // namespace

DeviceMatrix with_ones(Gpu& gpu, const DeviceMatrix& matrix) {
    const auto [rows, width, count, dense] = matrix.shape();
    Pattern pattern{.width = width + 1,
                    .offsets = zeros<std::uint64_t>(gpu, rows + 1),
                    .columns = {gpu, count + rows}};
    Array<float> values(gpu, count + rows);
    launch(append_ones, warp_per(rows), matrix.view(), static_cast<Index>(width),
           pattern.offsets.data(), pattern.columns.data(), values.data());
    return {std::move(pattern), std::move(values)};
}

SparseMatrix sparsify(Gpu& gpu, const Array<float>& block, std::size_t width, std::size_t columns,
                      float negligible) {
    const std::size_t rows = block.size() / width;
    Array<std::uint64_t> offsets = zeros<std::uint64_t>(gpu, rows + 1);
    const auto keep = [&](Index* kept_columns, float* values) {
        launch(keep_entries, warp_per(rows), block.data(), rows, static_cast<Index>(width),
               static_cast<Index>(columns), negligible, offsets.data(), kept_columns, values);
    };
    keep(nullptr, nullptr);
    exclusive_sum(gpu, offsets);
    const Array<Index> kept_columns(gpu, offsets.at(rows));
    const Array<float> values(gpu, kept_columns.size());
    if (values.size() > 0) keep(kept_columns.data(), values.data());
    return {.width = columns,
            .offsets = offsets.download(),
            .columns = kept_columns.download(),
            .values = values.download()};
}

SparseProduct::SparseProduct(Gpu& gpu, DeviceMatrix matrix)
    : gpu_(gpu), matrix_(std::move(matrix)) {
    const Buffer<std::uint64_t> offsets = matrix_.pattern()->offsets.download();
    std::vector<Piece> pieces;
    std::vector<LongRow> long_rows;
    for (Index row = 0; row + 1 < offsets.size(); ++row) {
        const auto first_piece = static_cast<Index>(pieces.size());
        for (auto first = offsets[row] + piece_entries; first < offsets[row + 1];
             first += piece_entries)
            pieces.push_back(
                {.first = first, .last = std::min(first + piece_entries, offsets[row + 1])});
        if (pieces.size() > first_piece)
            long_rows.push_back({.row = row,
                                 .first_piece = first_piece,
                                 .last_piece = static_cast<Index>(pieces.size())});
    }
    pieces_ = {gpu, pieces};
    long_rows_ = {gpu, long_rows};
}

void SparseProduct::multiply(const float* block, std::size_t width, float* result) {
    if (partial_.size() < pieces_.size() * width) partial_ = {gpu_, pieces_.size() * width};
    launch(multiply_pieces, warp_per(pieces_.size() + matrix_.shape().rows), matrix_.view(),
           pieces_.data(), pieces_.size(), reinterpret_cast<const float4*>(block),
           static_cast<unsigned>(width / 4), reinterpret_cast<float4*>(result),
           reinterpret_cast<float4*>(partial_.data()));
    launch(add_pieces, thread_per(long_rows_.size() * width), long_rows_.data(), long_rows_.size(),
           partial_.data(), width, result);
}

}  // namespace lexatlas::cuda
