#pragma once

#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/tensor_cores.cuh"

// Rows for the tensor cores, with nearly a float's precision: each value is a half, plus a half for
// what that misses. Three products of halves then give a dot product to about 3e-7 |x| |y|.

namespace lexatlas::cuda {

/// Features are taken sixteen at a time, and each lane of a quad has four of them.
inline constexpr unsigned chunk_features = 16;

struct RowSize {
    float scale;  ///< A power of two, by which the halves are multiplied.
    float square;
};

struct SplitView {
    /// Chunks x rows x 4 lanes: two pairs of leading halves, and then two of the rests.
    uint4* pieces;
    RowSize* sizes;
    std::size_t rows;
    unsigned chunks;

    /// This lane's part of a row that its quad has.
    [[nodiscard]] __device__ const uint4* place(unsigned chunk, std::size_t row) const {
        return pieces + (chunk * rows + row) * 4 + lane_number() % 4;
    }
    [[nodiscard]] __device__ uint4 piece(unsigned chunk, std::size_t row) const {
        return __ldg(place(chunk, row));
    }
};

class SplitRows {
public:
    SplitRows(Runtime& gpu, const Rows& rows);

    [[nodiscard]] SplitView view() const {
        return {.pieces = pieces_.data(),
                .sizes = sizes_.data(),
                .rows = sizes_.size(),
                .chunks = chunks_};
    }

private:
    unsigned chunks_;
    Array<uint4> pieces_;
    Array<RowSize> sizes_;
};

/// One chunk's part of the products of 16 rows with 8 columns, laid out as in `add_product`. Quad g
/// brings rows g and g + 8, and column g. The tensor cores round their sums down, so each chunk
/// starts from 0.
__device__ inline float4 chunk_product(const uint4& upper, const uint4& lower,
                                       const uint4& column) {
    const uint4 leading = make_uint4(upper.x, lower.x, upper.y, lower.y);
    float4 sums{};
    add_product(make_uint4(upper.z, lower.z, upper.w, lower.w), column.x, column.y, sums);
    add_product(leading, column.z, column.w, sums);
    add_product(leading, column.x, column.y, sums);
    return sums;
}

__device__ inline void operator+=(float4& sums, const float4& more) {
    sums = make_float4(sums.x + more.x, sums.y + more.y, sums.z + more.z, sums.w + more.w);
}

}  // namespace lexatlas::cuda
