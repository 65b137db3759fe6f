#pragma once

#include <functional>

#include "gpu/common/matrix.hpp"

namespace lexatlas::gpu {

/// The most columns of a dense block, whose width is a power of two from 4 up to this.
inline constexpr std::size_t widest_block = 128;

/// result = matrix * block, the same to the bit each time. Both are row-major and `width` wide.
using BlockProduct =
    std::function<void(const Array<float>& block, Index width, const Array<float>& result)>;

/// The back end's choice of method.
BlockProduct product_by(Runtime& gpu, const SharedMatrix& matrix);

/// A `BlockProduct` that cuts long rows, such as a common term's, into pieces, so that no thread is
/// left working alone. opencl/kernels/linear.cl has the same layouts.
class SparseProduct {
public:
    static constexpr std::uint64_t piece_entries = 256;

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

    static BlockProduct by(Runtime& gpu, const SharedMatrix& matrix) {
        return std::bind_front(&SparseProduct::multiply,
                               std::make_shared<SparseProduct>(gpu, matrix));
    }

    SparseProduct(Runtime& gpu, SharedMatrix matrix) : gpu_(gpu), matrix_(std::move(matrix)) {
        const Buffer<std::uint64_t> offsets = matrix_->pattern()->offsets.download();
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

    void multiply(const Array<float>& block, Index width, const Array<float>& result) {
        if (partial_.size() < pieces_.size() * width) partial_ = {gpu_, pieces_.size() * width};
        multiply_and_add(block, width, result);
    }

private:
    /// The back end's launches: each row's start into `result` and each piece into `partial_`, and
    /// then the long rows' sums.
    void multiply_and_add(const Array<float>& block, Index width, const Array<float>& result);

    Runtime& gpu_;
    SharedMatrix matrix_;
    Array<Piece> pieces_;
    Array<LongRow> long_rows_;
    Array<float> partial_;
};

}  // namespace lexatlas::gpu
