#include "compute/cpu/simd_encoder.hpp"

#include <algorithm>
#include <utility>

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/cpu/simd_encoder.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lexatlas::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, padding> floats;
constexpr hn::RebindToSigned<decltype(floats)> integers;
constexpr hn::Rebind<std::int8_t, decltype(floats)> signed_bytes;
constexpr hn::Rebind<std::uint8_t, decltype(floats)> unsigned_bytes;
constexpr std::size_t lanes = hn::MaxLanes(floats);
using Floats = hn::Vec<decltype(floats)>;

/// An entry is an outlier if it is so many times the root mean square of its row. So at most one in
/// a hundred is.
constexpr float outlier_ratio = 10;
/// Keeps the inverse of a step finite.
constexpr float least_step = 1e-30F;

HWY_INLINE Floats load(const float* source) {
    return hn::LoadU(floats, source);
}

HWY_INLINE float total(Floats x) {
    return hn::GetLane(hn::SumOfLanes(floats, x));
}

HWY_INLINE float highest(Floats x) {
    return hn::GetLane(hn::MaxOfLanes(floats, x));
}

HWY_INLINE float lowest(Floats x) {
    return hn::GetLane(hn::MinOfLanes(floats, x));
}

void add_squares(std::span<const float> row, float* squares) {
    for (std::size_t i = 0; i < row.size(); ++i) squares[i] += row[i] * row[i];
}

RoundedWeights round_weights(std::span<const float> row, int largest, std::int8_t* bytes) {
    Floats most = hn::Zero(floats);
    for (std::size_t i = 0; i < row.size(); i += lanes) {
        const Floats x = load(&row[i]);
        most = hn::Max(most, hn::Max(hn::Abs(x), hn::Abs(hn::Add(x, load(&row[i] + 1)))));
    }
    // Rounding adds at most 1 to a pair.
    const float step = std::max(highest(most) / static_cast<float>(largest - 1), least_step);
    const Floats inverse = hn::Set(floats, 1 / step);
    Floats sum = hn::Zero(floats);
    for (std::size_t i = 0; i < row.size(); i += lanes) {
        const auto rounded = hn::NearestInt(hn::Mul(load(&row[i]), inverse));
        hn::StoreU(hn::DemoteTo(signed_bytes, rounded), signed_bytes, bytes + i);
        sum = hn::Add(sum, hn::ConvertTo(floats, rounded));
    }
    return {.step = step, .sum = total(sum)};
}

/// Of some entries and 0.
struct Range {
    Floats low;
    Floats high;
};

HWY_INLINE void widen(Range& range, Floats x) {
    range = {.low = hn::Min(range.low, x), .high = hn::Max(range.high, x)};
}

/// Replaces the entries beyond `bar` by 0, and gives the range of what is left.
HWY_INLINE void take_outliers(std::span<float> row, float bar, std::vector<Outlier>& outliers,
                              Range& range) {
    range = {.low = hn::Zero(floats), .high = hn::Zero(floats)};
    for (std::size_t i = 0; i < row.size(); i += lanes) {
        if (!hn::AllFalse(floats, hn::Gt(hn::Abs(load(&row[i])), hn::Set(floats, bar)))) {
            for (Index input = i; input < i + lanes; ++input) {
                if (std::abs(row[input]) > bar)
                    outliers.push_back({.input = input, .value = std::exchange(row[input], 0.0F)});
            }
        }
        widen(range, load(&row[i]));
    }
}

void round_row(const float* row, std::span<const float> spreads, float* scratch,
               std::uint8_t* bytes, Rounding& rounding) {
    const std::size_t count = spreads.size();
    Range range{.low = hn::Zero(floats), .high = hn::Zero(floats)};
    Floats squares = hn::Zero(floats);
    for (std::size_t i = 0; i < count; i += lanes) {
        const Floats x = hn::Mul(load(row + i), load(&spreads[i]));
        hn::StoreU(x, floats, scratch + i);
        squares = hn::MulAdd(x, x, squares);
        widen(range, x);
    }
    rounding.outliers.clear();
    const float bar = outlier_ratio * std::sqrt(total(squares) / static_cast<float>(count));
    if (highest(hn::Max(range.high, hn::Neg(range.low))) > bar)
        take_outliers({scratch, count}, bar, rounding.outliers, range);

    const float low = lowest(range.low);
    rounding.step = std::max((highest(range.high) - low) / 255, least_step);
    rounding.zero = std::rint(-low / rounding.step);
    const Floats inverse = hn::Set(floats, 1 / rounding.step);
    const Floats zero = hn::Set(floats, rounding.zero);
    for (std::size_t i = 0; i < count; i += lanes) {
        const auto rounded = hn::NearestInt(hn::MulAdd(load(scratch + i), inverse, zero));
        hn::StoreU(hn::DemoteTo(unsigned_bytes, rounded), unsigned_bytes, bytes + i);
    }
}

void restore_row(const std::int32_t* sums, const Rounding& rounding, const OutputArrays& outputs,
                 float* row) {
    const auto [count, steps, weight_sums, bias] = outputs;
    const Floats step = hn::Set(floats, rounding.step);
    const Floats zero = hn::Set(floats, rounding.zero);
    for (std::size_t i = 0; i < count; i += lanes) {
        const Floats sum = hn::ConvertTo(floats, hn::LoadU(integers, sums + i));
        const Floats centred = hn::NegMulAdd(zero, load(weight_sums + i), sum);
        hn::StoreU(hn::MulAdd(centred, hn::Mul(step, load(steps + i)), load(bias + i)), floats,
                   row + i);
    }
}

/// x Phi(x), where Phi(x) = 1/2 + x P(x^2) from -4 to 4.
void apply_gelu(std::span<float> row) {
    // NOLINTBEGIN(modernize-use-std-numbers): fitted coefficients.
    constexpr std::array series{-5.92036176e-10F, 6.10335228e-08F,  -2.60304032e-06F,
                                6.16897436e-05F,  -0.000917954681F, 0.00919792025F,
                                -0.0654163559F,   0.398473953F};
    // NOLINTEND(modernize-use-std-numbers)
    for (std::size_t i = 0; i < row.size(); i += lanes) {
        const Floats x = hn::Max(load(&row[i]), hn::Set(floats, -4));
        const Floats clamped = hn::Min(x, hn::Set(floats, 4));
        const Floats square = hn::Mul(clamped, clamped);
        Floats sum = hn::Set(floats, series[0]);
        for (std::size_t k = 1; k < series.size(); ++k)
            sum = hn::MulAdd(sum, square, hn::Set(floats, series[k]));
        hn::StoreU(hn::Mul(x, hn::MulAdd(sum, clamped, hn::Set(floats, 0.5F))), floats, &row[i]);
    }
}

void add_and_normalise(const float* change, const NormArrays& norm, float* state) {
    const auto [width, epsilon, scale, shift] = norm;
    const std::size_t count = round_up(width, padding);
    Floats sum = hn::Zero(floats);
    for (std::size_t i = 0; i < count; i += lanes) {
        const Floats x = hn::Add(load(state + i), load(change + i));
        hn::StoreU(x, floats, state + i);
        sum = hn::Add(sum, x);
    }
    const Floats mean = hn::Set(floats, total(sum) / static_cast<float>(width));
    // The padding must add nothing to the variance. Its scale and shift make it 0 again.
    std::fill(state + width, state + count, hn::GetLane(mean));
    Floats squares = hn::Zero(floats);
    for (std::size_t i = 0; i < count; i += lanes) {
        const Floats x = hn::Sub(load(state + i), mean);
        squares = hn::MulAdd(x, x, squares);
    }
    const Floats inverse =
        hn::Set(floats, 1 / std::sqrt(total(squares) / static_cast<float>(width) + epsilon));
    for (std::size_t i = 0; i < count; i += lanes) {
        const Floats x = hn::Mul(hn::Sub(load(state + i), mean), inverse);
        hn::StoreU(hn::MulAdd(x, load(scale + i), load(shift + i)), floats, state + i);
    }
}

}  // namespace
}  // namespace lexatlas::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lexatlas::simd {

HWY_EXPORT(add_squares);
void add_squares(std::span<const float> row, float* squares) {
    HWY_DYNAMIC_DISPATCH(add_squares)(row, squares);
}

HWY_EXPORT(round_weights);
RoundedWeights round_weights(std::span<const float> row, int largest, std::int8_t* bytes) {
    return HWY_DYNAMIC_DISPATCH(round_weights)(row, largest, bytes);
}

HWY_EXPORT(round_row);
void round_row(const float* row, std::span<const float> spreads, float* scratch,
               std::uint8_t* bytes, Rounding& rounding) {
    HWY_DYNAMIC_DISPATCH(round_row)(row, spreads, scratch, bytes, rounding);
}

HWY_EXPORT(restore_row);
void restore_row(const std::int32_t* sums, const Rounding& rounding, const OutputArrays& outputs,
                 float* row) {
    HWY_DYNAMIC_DISPATCH(restore_row)(sums, rounding, outputs, row);
}

HWY_EXPORT(apply_gelu);
void apply_gelu(std::span<float> row) {
    HWY_DYNAMIC_DISPATCH(apply_gelu)(row);
}

HWY_EXPORT(add_and_normalise);
void add_and_normalise(const float* change, const NormArrays& norm, float* state) {
    HWY_DYNAMIC_DISPATCH(add_and_normalise)(change, norm, state);
}

}  // namespace lexatlas::simd
#endif
