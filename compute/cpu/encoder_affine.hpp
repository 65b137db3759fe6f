#pragma once

#include <mutex>

#include "compute/cpu/byte_weights.hpp"
#include "compute/cpu/simd_encoder.hpp"
#include "compute/ops/encoder_ops.hpp"

namespace lexatlas::cpu {

/// One thread's room for a product of up to `ByteWeights::most_rows` rows.
struct ByteBlock {
    /// For rows of up to so many inputs or outputs.
    explicit ByteBlock(std::size_t widest)
        : bytes(ByteWeights::most_rows * widest), sums(bytes.size()), row(widest) {}

    std::vector<std::uint8_t> bytes;
    std::array<simd::Rounding, ByteWeights::most_rows> roundings{};
    Buffer<std::int32_t> sums;
    Buffer<float> row;
    Buffer<std::byte> scratch{};
};

/// An `Affine` whose products are taken in bytes. Each row is rounded on its own, and so is each
/// output's row of weights:
///
///     y = bias + round(weights / spreads) round(spreads * x - outliers) + weights / spreads
///     outliers
///
/// An input's spread is the root mean square of its weights. Dividing by it keeps a few heavy
/// inputs from setting every output's step. A few entries of x are many times the rest, which they
/// would leave few bits, so they are multiplied apart and in floating point (Dettmers et al. 2022).
///
/// Its rows are padded. Many threads may use it at once, each with its own block.
class ByteAffine {
public:
    /// The outputs of the parts lie side by side. Their weights must outlive this.
    ByteAffine(std::initializer_list<Affine> parts, PackWeights* pack);

    [[nodiscard]] std::size_t outputs() const { return bias_.size(); }

    /// Makes x the block's input `number`.
    void put(const float* x, std::size_t number, ByteBlock& block) const;
    /// Of the block's first `count` inputs.
    void multiply(std::size_t count, ByteBlock& block) const;
    /// The output for input `number`, which may be replaced after this.
    void get(std::size_t number, const ByteBlock& block, float* y) const;

private:
    /// Of weights / spreads. Many inputs never have an outlier, so each is made on first use.
    struct Column {
        std::once_flag made;
        std::vector<Bfloat16> weights;
    };

    const Bfloat16* column(Index input) const;

    std::vector<std::span<const float>> rows_;
    std::vector<float> spreads_;
    std::vector<float> steps_;
    std::vector<float> sums_;
    std::vector<float> bias_;
    std::unique_ptr<ByteWeights> weights_;
    mutable std::vector<Column> columns_;
};

/// With zeros up to the padding.
std::vector<float> padded_copy(std::span<const float> values);

}  // namespace lexatlas::cpu
