#pragma once

#include "gpu/common/linear_descent.hpp"
#include "gpu/cuda/gpu.hpp"

// The launches of dual_ascent.cpp.

namespace lexatlas::cuda {

/// Some rows of a task, on the device.
struct DualRows {
    SharedMatrix matrix;
    DeviceMatrix classes;
    Array<float> weights;
    Array<float> alphas;  ///< Rows x width.
};

/// What a pass adds up over one column: before each row's step, and after it.
struct DualTally {
    float loss;
    float gap;
    float gain;    ///< What the steps would bring if none hindered another.
    float linear;  ///< Of a - d a^2 / 2.
    float pull;    ///< Of y a.
    float square;  ///< Of w^2, without the bias.
};

/// The weights of a block of columns, and passes over rows that improve them.
struct DualPass {
    static constexpr Index largest_batch = 1024;

    Runtime& gpu;
    Index width;
    bool hinge;
    /// The share of its step by which a row moves the bias.
    float bias_share;
    /// A power of two. Changes of weights are multiples of it, so that their sums are exact in any
    /// order, up to 2^24 times this.
    float grain;
    Array<ColumnControl> columns;
    Array<float> weights;  ///< (Features + 1) x width.
    Array<float> steps{gpu, std::size_t{largest_batch} * width};
    /// For each place in a batch, and each column.
    Array<DualTally> tallies{gpu, steps.size()};

    /// Takes the rows in the order `shift`, `shift + stride`, ..., modulo their number.
    void improve(const DualRows& rows, Index batch, Index stride, Index shift) const;
    /// Only adds to the tallies.
    void measure(const DualRows& rows) const;
    void tally_squares() const;
};

/// The first `count` columns of rows x `width`, less the entries of no greater magnitude than
/// `negligible`. The last row loses only its zeros.
SparseMatrix large_entries(Runtime& gpu, const Array<float>& dense, Index width, std::size_t count,
                           float negligible);

}  // namespace lexatlas::cuda
