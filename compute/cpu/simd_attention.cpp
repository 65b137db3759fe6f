#include <algorithm>
#include <numbers>

#include "compute/cpu/simd_encoder.hpp"

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/cpu/simd_attention.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lexatlas::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, padding> floats;
constexpr std::size_t lanes = hn::MaxLanes(floats);
using Floats = hn::Vec<decltype(floats)>;

/// With two vectors of columns, their sums take 12 of AVX2's 16 registers.
constexpr std::size_t band_rows = 6;
constexpr std::size_t band_columns = 2 * lanes;
using Band = std::array<const float*, band_rows>;

/// result = left x right, where right is depth x columns. Bound by the multipliers.
HWY_NOINLINE void multiply_band(const Band& left, const float* right, std::size_t depth,
                                std::size_t columns, float* result) {
    for (std::size_t first = 0; first < columns; first += band_columns) {
        std::array<Floats, 2 * band_rows> sums{};
        for (std::size_t k = 0; k < depth; ++k) {
            const Floats near = hn::LoadU(floats, right + k * columns + first);
            const Floats far = hn::LoadU(floats, right + k * columns + first + lanes);
            for (std::size_t r = 0; r < band_rows; ++r) {
                const Floats factor = hn::Set(floats, left[r][k]);
                sums[2 * r] = hn::MulAdd(factor, near, sums[2 * r]);
                sums[2 * r + 1] = hn::MulAdd(factor, far, sums[2 * r + 1]);
            }
        }
        for (std::size_t r = 0; r < band_rows; ++r) {
            hn::StoreU(sums[2 * r], floats, result + r * columns + first);
            hn::StoreU(sums[2 * r + 1], floats, result + r * columns + first + lanes);
        }
    }
}

/// 2^x for x <= 0, good to 1e-5. It stops at 2^-60, since subnormal products would be slow.
HWY_INLINE Floats power_of_two(Floats x) {
    // NOLINTNEXTLINE(modernize-use-std-numbers): a fitted coefficient, only near ln 2.
    constexpr std::array series{0.00955353F, 0.05587396F, 0.24024736F, 0.69312766F, 0.99999942F};
    constexpr hn::RebindToSigned<decltype(floats)> integers;
    // Adding this leaves the nearest integer in the lowest bits.
    const Floats rounder = hn::Set(floats, 0x1.8p23F);
    const Floats bounded = hn::Max(x, hn::Set(floats, -60));
    const Floats whole = hn::Add(bounded, rounder);
    const Floats fraction = hn::Sub(bounded, hn::Sub(whole, rounder));
    Floats sum = hn::Set(floats, series[0]);
    for (std::size_t k = 1; k < series.size(); ++k)
        sum = hn::MulAdd(sum, fraction, hn::Set(floats, series[k]));
    return hn::BitCast(floats, hn::Add(hn::BitCast(integers, sum),
                                       hn::ShiftLeft<23>(hn::BitCast(integers, whole))));
}

/// Turns a query's scores, which are in bits, into weights, and gives their sum. `mask` is
/// -infinity where there is no key, and 0 elsewhere.
HWY_INLINE float weigh(std::span<float> scores, const float* mask, const float* bias) {
    Floats most = hn::Set(floats, -INFINITY);
    for (std::size_t i = 0; i < scores.size(); i += lanes) {
        Floats score = hn::Add(hn::LoadU(floats, &scores[i]), hn::LoadU(floats, mask + i));
        if (bias) {
            score = hn::MulAdd(hn::LoadU(floats, bias + i),
                               hn::Set(floats, std::numbers::log2e_v<float>), score);
        }
        hn::StoreU(score, floats, &scores[i]);
        most = hn::Max(most, score);
    }
    most = hn::MaxOfLanes(floats, most);
    Floats sum = hn::Zero(floats);
    for (std::size_t i = 0; i < scores.size(); i += lanes) {
        const Floats weight = power_of_two(hn::Sub(hn::LoadU(floats, &scores[i]), most));
        hn::StoreU(weight, floats, &scores[i]);
        sum = hn::Add(sum, weight);
    }
    return hn::GetLane(hn::SumOfLanes(floats, sum));
}

/// target = factor * source. Not padded.
HWY_INLINE void copy_scaled(float factor, const float* source, std::size_t count, float* target) {
    std::size_t i = 0;
    for (; i + lanes <= count; i += lanes)
        hn::StoreU(hn::Mul(hn::Set(floats, factor), hn::LoadU(floats, source + i)), floats,
                   target + i);
    for (; i < count; ++i) target[i] = factor * source[i];
}

/// Tokens lie too far apart for the processor to foresee the next head's reads.
HWY_INLINE void prefetch_next_head(const Head& head, std::size_t token) {
    for (const float* part : {head.queries, head.keys, head.values}) {
        for (std::size_t i = 0; i < head.width; i += padding)
            hwy::Prefetch(part + token * head.step + head.width + i);
    }
}

void attend(const Head& head, Buffer<float>& scratch) {
    const std::size_t tokens = head.tokens;
    const std::size_t width = head.width;
    const std::size_t columns = round_up(tokens, band_columns);
    const std::size_t wide = round_up(width, band_columns);
    const std::size_t packed = (width + 1) * columns + tokens * wide;
    scratch.resize(std::max(scratch.size(), packed + band_rows * (columns + wide)));
    std::fill_n(scratch.data(), packed, 0.0F);
    float* keys = scratch.data();  // Transposed.
    float* mask = keys + width * columns;
    float* values = mask + columns;
    float* scores = values + tokens * wide;
    float* sums = scores + band_rows * columns;

    const float to_bits = std::numbers::log2e_v<float> / std::sqrt(static_cast<float>(width));
    for (std::size_t t = 0; t < tokens; ++t) {
        const float* key = head.keys + t * head.step;
        for (std::size_t i = 0; i < width; ++i) keys[i * columns + t] = to_bits * key[i];
        copy_scaled(1, head.values + t * head.step, width, values + t * wide);
    }
    std::fill(mask + tokens, mask + columns, -INFINITY);

    for (std::size_t first = 0; first < tokens; first += band_rows) {
        // The last band repeats its last row.
        const std::size_t rows = std::min(band_rows, tokens - first);
        Band queries{};
        Band weights{};
        for (std::size_t r = 0; r < band_rows; ++r) {
            queries[r] = head.queries + (first + std::min(r, rows - 1)) * head.step;
            weights[r] = scores + std::min(r, rows - 1) * columns;
        }
        multiply_band(queries, keys, width, columns, scores);
        std::array<float, band_rows> totals{};
        for (std::size_t r = 0; r < rows; ++r) {
            if (!head.last) prefetch_next_head(head, first + r);
            totals[r] = weigh({scores + r * columns, columns}, mask,
                              head.bias ? head.bias - (first + r) : nullptr);
        }
        multiply_band(weights, values, tokens, wide, sums);
        for (std::size_t r = 0; r < rows; ++r) {
            copy_scaled(1 / totals[r], sums + r * wide, width,
                        head.results + (first + r) * head.result_step);
        }
    }
}

}  // namespace
}  // namespace lexatlas::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lexatlas::simd {

HWY_EXPORT(attend);
void attend(const Head& head, Buffer<float>& scratch) {
    HWY_DYNAMIC_DISPATCH(attend)(head, scratch);
}

}  // namespace lexatlas::simd
#endif
