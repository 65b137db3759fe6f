#pragma once

#include <vector>

#include "compute/cpu/simd.hpp"

// The inner loops of the encoder, each chosen at run time. Their rows are padded with zeros.

namespace lexatlas::simd {

// ---- Weights ----

/// squares += row^2. Not padded.
void add_squares(std::span<const float> row, float* squares);

struct RoundedWeights {
    float step;
    float sum;  ///< Of the bytes.
};

/// bytes = row / step, rounded, with the finest step at which no two neighbours add up to more
/// than `largest`. A further 0 must follow the padded row.
RoundedWeights round_weights(std::span<const float> row, int largest, std::int8_t* bytes);

// ---- One token's row ----

struct Outlier {
    Index input;
    float value;
};

/// A row is about step * (bytes - zero), plus its outliers.
struct Rounding {
    float step = 0;
    float zero = 0;
    std::vector<Outlier> outliers{};
};

/// Rounds row * spreads, of which it leaves a copy without the outliers in `scratch`.
void round_row(const float* row, std::span<const float> spreads, float* scratch,
               std::uint8_t* bytes, Rounding& rounding);

/// One number for each output.
struct OutputArrays {
    std::size_t count;
    const float* steps;
    const float* sums;
    const float* bias;
};

/// row = bias + the product that these sums of bytes stand for.
void restore_row(const std::int32_t* sums, const Rounding& rounding, const OutputArrays& outputs,
                 float* row);

void apply_gelu(std::span<float> row);

struct NormArrays {
    std::size_t width;  ///< Without the padding.
    float epsilon;
    const float* scale;
    const float* shift;
};

/// state = norm(state + change)
void add_and_normalise(const float* change, const NormArrays& norm, float* state);

// ---- Attention ----

/// The distance bias is read up to this far beyond its end.
inline constexpr std::size_t bias_overrun = 2 * padding;

/// One head's columns of one window. They are not padded.
struct Head {
    std::size_t tokens;
    std::size_t width;
    const float* queries;
    const float* keys;
    const float* values;
    std::size_t step;   ///< From one token's query, key or value to the next.
    const float* bias;  ///< Null, or that of distance 0.
    float* results;
    std::size_t result_step;
    bool last;  ///< Otherwise the columns of the next head follow.
};

/// results = softmax(queries keys' / sqrt(width) + bias) values
void attend(const Head& head, Buffer<float>& scratch);

}  // namespace lexatlas::simd
