#pragma once

#include "gpu/cuda/gpu.hpp"

namespace lexatlas::cuda {

/// The most columns of a dense block, whose width is a power of two from 4 up to this.
inline constexpr std::size_t widest_block = 128;

/// The matrix with one more column, of ones.
DeviceMatrix with_ones(Gpu& gpu, const DeviceMatrix& matrix);

/// The entries of a dense block's first `columns` whose magnitude exceeds `negligible`; of its last
/// row, all but zeros.
SparseMatrix sparsify(Gpu& gpu, const Array<float>& block, std::size_t width, std::size_t columns,
                      float negligible);

/// Multiplies a sparse matrix by dense blocks, the same to the bit each time. Long rows, such as a
/// common term's, are cut into pieces so that no warp is left working alone.
class SparseProduct {
public:
    SparseProduct(Gpu& gpu, DeviceMatrix matrix);

    /// result = matrix * block. Both are row-major and `width` wide.
    void multiply(const float* block, std::size_t width, float* result);
    [[nodiscard]] const DeviceMatrix& matrix() const { return matrix_; }

    /// Some entries of a long row, after the first so many.
    struct Piece {
        std::uint64_t first;
        std::uint64_t last;
    };
    struct LongRow {
        Index row;
        Index first_piece;
        Index last_piece;
    };

private:
    Gpu& gpu_;
    DeviceMatrix matrix_;
    Array<Piece> pieces_;
    Array<LongRow> long_rows_;
    Array<float> partial_;
};

}  // namespace lexatlas::cuda
