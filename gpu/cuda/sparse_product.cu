#include "gpu/common/sparse_product.hpp"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/libraries.hpp"

namespace lexatlas::gpu {

using namespace cuda;

namespace {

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
        further ? pieces[piece].last
                : min(matrix.offsets[row + 1], first + SparseProduct::piece_entries);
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
        for (std::size_t k = 0; k < in_flight; ++k) sum = add_scaled(values[k], factors[k], sum);
    }
    sum = sum_over_teams(sum, quads);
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

void SparseProduct::multiply_and_add(const Array<float>& block, Index width,
                                     const Array<float>& result) {
    const auto quads = [](const Array<float>& array) {
        return reinterpret_cast<float4*>(array.data());
    };
    launch(gpu_, multiply_pieces, warp_per(pieces_.size() + matrix_->rows()), *matrix_, pieces_,
           pieces_.size(), quads(block), width / 4, quads(result), quads(partial_));
    launch(gpu_, add_pieces, thread_per(long_rows_.size() * width), long_rows_, long_rows_.size(),
           partial_, width, result);
}

BlockProduct product_by(Runtime& gpu, const SharedMatrix& matrix) {
    if (!cusparse_for_all()) return SparseProduct::by(gpu, matrix);
    const auto libraries = std::make_shared<Libraries>(as_cuda(gpu));
    const std::shared_ptr factor = libraries->sparse().prepare(csr_of(*matrix));
    return [matrix, libraries, factor](const Array<float>& block, Index width,
                                       const Array<float>& result) {
        factor->multiply({.data = block.data(), .rows = matrix->width(), .columns = width},
                         {.data = result.data(), .rows = matrix->rows(), .columns = width}, 0);
    };
}

}  // namespace lexatlas::gpu
