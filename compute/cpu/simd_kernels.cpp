#include <algorithm>

#include "compute/cpu/simd.hpp"

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/cpu/simd_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace lexatlas::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, padding> floats;
constexpr hn::RebindToSigned<decltype(floats)> integers;
constexpr std::size_t lanes = hn::MaxLanes(floats);
using Floats = hn::Vec<decltype(floats)>;

// Slopes are double; `narrow` is a vector of as many floats.
constexpr hn::CappedTag<double, padding / 2> doubles;
constexpr hn::Rebind<float, decltype(doubles)> narrow;
constexpr hn::RebindToSigned<decltype(narrow)> narrow_integers;
constexpr std::size_t wide_lanes = hn::MaxLanes(doubles);

HWY_INLINE auto load_wide(const float* source) {
    return hn::PromoteTo(doubles, hn::LoadU(narrow, source));
}

/// The largest key above `floor` in a run of vectors, and the first place that has it.
class ArgMax {
public:
    explicit HWY_INLINE ArgMax(float floor)
        : keys_(hn::Set(narrow, floor)), places_(hn::Set(narrow_integers, INT32_MAX)) {}

    HWY_INLINE void offer(hn::Vec<decltype(narrow)> keys, std::size_t at) {
        const auto better = hn::RebindMask(narrow_integers, hn::Gt(keys, keys_));
        places_ = hn::IfThenElse(better, hn::Iota(narrow_integers, static_cast<int>(at)), places_);
        keys_ = hn::Max(keys, keys_);
    }
    [[nodiscard]] HWY_INLINE float key() const {
        return hn::GetLane(hn::MaxOfLanes(narrow, keys_));
    }
    [[nodiscard]] HWY_INLINE Index place() const {
        const auto best = hn::RebindMask(narrow_integers, hn::Eq(keys_, hn::Set(narrow, key())));
        const auto places = hn::IfThenElse(best, places_, hn::Set(narrow_integers, INT32_MAX));
        const std::int32_t first = hn::GetLane(hn::MinOfLanes(narrow_integers, places));
        return first == INT32_MAX ? no_index : first;
    }

private:
    hn::Vec<decltype(narrow)> keys_;
    hn::Vec<decltype(narrow_integers)> places_;
};

/// Calls `body(at, vectors)` on runs of vectors that cover `count` floats. A run's sums stay in
/// registers, and do not wait for each other.
template <class Body>
HWY_INLINE void in_runs(std::size_t count, const Body& body) {
    constexpr std::size_t run = 8;
    std::size_t at = 0;
    for (; at + run * lanes <= count; at += run * lanes)
        body(at, std::integral_constant<std::size_t, run>());
    for (; at < count; at += lanes) body(at, std::integral_constant<std::size_t, 1>());
}

void dense_measures(std::span<const float> row, const float* dense, std::size_t count,
                    Measure measure, float* line) {
    in_runs(count, [&](std::size_t at, auto vectors) HWY_ATTR {
        std::array<Floats, vectors> sums;
        sums.fill(hn::Zero(floats));
        for (std::size_t feature = 0; feature < row.size(); ++feature) {
            const Floats value = hn::Set(floats, row[feature]);
            for (std::size_t v = 0; v < vectors; ++v) {
                const Floats others = hn::LoadU(floats, dense + feature * count + at + v * lanes);
                const Floats difference = hn::Sub(value, others);
                sums[v] = measure == Measure::dot ? hn::MulAdd(value, others, sums[v])
                                                  : hn::MulAdd(difference, difference, sums[v]);
            }
        }
        for (std::size_t v = 0; v < vectors; ++v)
            hn::StoreU(sums[v], floats, line + at + v * lanes);
    });
}

void fixed_products(std::span<const ScaledRow> rows, std::size_t count, std::int32_t* sums) {
    in_runs(count, [&](std::size_t at, auto vectors) HWY_ATTR {
        std::array<hn::Vec<decltype(integers)>, vectors> held;
        held.fill(hn::Zero(integers));
        for (const auto [factor, values] : rows) {
            for (std::size_t v = 0; v < vectors; ++v) {
                const Floats product =
                    hn::Mul(hn::Set(floats, factor), hn::LoadU(floats, values + at + v * lanes));
                held[v] = hn::Add(held[v], hn::NearestInt(product));
            }
        }
        for (std::size_t v = 0; v < vectors; ++v)
            hn::StoreU(held[v], integers, sums + at + v * lanes);
    });
}

void measures_from_cosines(const std::int32_t* cosines, float length, const float* lengths,
                           std::size_t count, Measure measure, float* line) {
    const Floats own = hn::Set(floats, length);
    for (std::size_t at = 0; at < count; at += lanes) {
        const Floats others = hn::LoadU(floats, lengths + at);
        const Floats scale = hn::Mul(hn::Mul(own, others), hn::Set(floats, 1 / fixed_one));
        const auto cosine = hn::LoadU(integers, cosines + at);
        if (measure == Measure::dot) {
            hn::StoreU(hn::Mul(scale, hn::ConvertTo(floats, cosine)), floats, line + at);
            continue;
        }
        // |x - y|^2 = (|x| - |y|)^2 + 2 |x| |y| (1 - cos)
        const Floats rest = hn::Sub(hn::Set(floats, fixed_one), hn::ConvertTo(floats, cosine));
        const Floats turn = hn::Mul(scale, hn::Max(rest, hn::Zero(floats)));
        const Floats stretch = hn::Sub(own, others);
        hn::StoreU(hn::MulAdd(stretch, stretch, hn::Add(turn, turn)), floats, line + at);
    }
}

void kernel_values(const Kernel& kernel, const float* line, const Index* columns, std::size_t count,
                   float* values) {
    const Floats gamma = hn::Set(floats, static_cast<float>(kernel.gamma));
    const Floats coef0 = hn::Set(floats, static_cast<float>(kernel.coef0));
    const auto* places = reinterpret_cast<const std::int32_t*>(columns);
    for (std::size_t at = 0; at < count; at += lanes) {
        Floats value = places ? hn::GatherIndex(floats, line, hn::LoadU(integers, places + at))
                              : hn::LoadU(floats, line + at);
        if (kernel.type == KernelType::rbf) {
            // Capped, because denormal results would slow every later step.
            value = hn::Exp(floats, hn::Neg(hn::Min(hn::Mul(gamma, value), hn::Set(floats, 80))));
        } else if (kernel.type == KernelType::sigmoid) {
            value = hn::Tanh(floats, hn::MulAdd(gamma, value, coef0));
        } else if (kernel.type == KernelType::polynomial) {
            Floats base = hn::MulAdd(gamma, value, coef0);
            value = hn::Set(floats, 1);
            for (int exponent = kernel.degree; exponent > 0; exponent /= 2) {
                if (exponent % 2 == 1) value = hn::Mul(value, base);
                base = hn::Mul(base, base);
            }
        }
        hn::StoreU(value, floats, values + at);
    }
}

void add_scaled_wide(double factor, const float* values, std::size_t count, double* sums) {
    const auto factors = hn::Set(doubles, factor);
    for (std::size_t at = 0; at < count; at += wide_lanes) {
        const auto sum = hn::LoadU(doubles, sums + at);
        hn::StoreU(hn::MulAdd(factors, load_wide(values + at), sum), doubles, sums + at);
    }
}

void weighted_rows(std::span<const float> values, const double* coefficients, std::size_t width,
                   double* sums) {
    std::size_t first = 0;
    if (width == 1) {
        auto total = hn::Zero(doubles);
        for (; first + wide_lanes <= values.size(); first += wide_lanes) {
            total = hn::MulAdd(load_wide(&values[first]), hn::LoadU(doubles, coefficients + first),
                               total);
        }
        *sums += hn::GetLane(hn::SumOfLanes(doubles, total));
    }
    for (std::size_t s = first; s < values.size(); ++s) {
        const double value = values[s];
        for (std::size_t p = 0; p < width; ++p) sums[p] += value * coefficients[s * width + p];
    }
}

Index step_and_find_rising(const SmoArrays& arrays, double step, const float* rising_row,
                           const float* falling_row, double offset) {
    const auto [count, slopes, rise_barriers, fall_barriers, diagonal] = arrays;
    ArgMax steepest(-INFINITY);
    for (std::size_t at = 0; at < count; at += wide_lanes) {
        const auto change = hn::Sub(load_wide(rising_row + at), load_wide(falling_row + at));
        const auto slope =
            hn::NegMulAdd(hn::Set(doubles, step), change, hn::LoadU(doubles, slopes + at));
        hn::StoreU(slope, doubles, slopes + at);
        const auto key = hn::DemoteTo(narrow, hn::Sub(slope, hn::Set(doubles, offset)));
        steepest.offer(hn::Sub(key, hn::LoadU(narrow, rise_barriers + at)), at);
    }
    return steepest.place();
}

Falling find_falling(const SmoArrays& arrays, double slope, float diagonal, const float* row) {
    ArgMax best(0);
    auto gap = hn::Zero(narrow);
    for (std::size_t at = 0; at < arrays.count; at += wide_lanes) {
        const auto below = hn::Sub(hn::Set(doubles, slope), hn::LoadU(doubles, arrays.slopes + at));
        const auto difference = hn::Max(
            hn::Sub(hn::DemoteTo(narrow, below), hn::LoadU(narrow, arrays.fall_barriers + at)),
            hn::Zero(narrow));
        const auto curvature = hn::NegMulAdd(
            hn::Set(narrow, 2), hn::LoadU(narrow, row + at),
            hn::Add(hn::Set(narrow, diagonal), hn::LoadU(narrow, arrays.diagonal + at)));
        best.offer(hn::Div(hn::Mul(difference, difference),
                           hn::Max(curvature, hn::Set(narrow, least_curvature))),
                   at);
        gap = hn::Max(gap, difference);
    }
    return {.variable = best.place(),
            .gain = best.key(),
            .gap = hn::GetLane(hn::MaxOfLanes(narrow, gap))};
}

}  // namespace
}  // namespace lexatlas::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lexatlas::simd {

HWY_EXPORT(dense_measures);
void dense_measures(std::span<const float> row, const float* dense, std::size_t count,
                    Measure measure, float* line) {
    HWY_DYNAMIC_DISPATCH(dense_measures)(row, dense, count, measure, line);
}

HWY_EXPORT(fixed_products);
void fixed_products(std::span<const ScaledRow> rows, std::size_t count, std::int32_t* sums) {
    HWY_DYNAMIC_DISPATCH(fixed_products)(rows, count, sums);
}

HWY_EXPORT(measures_from_cosines);
void measures_from_cosines(const std::int32_t* cosines, float length, const float* lengths,
                           std::size_t count, Measure measure, float* line) {
    HWY_DYNAMIC_DISPATCH(measures_from_cosines)(cosines, length, lengths, count, measure, line);
}

HWY_EXPORT(kernel_values);
void kernel_values(const Kernel& kernel, const float* line, const Index* columns, std::size_t count,
                   float* values) {
    HWY_DYNAMIC_DISPATCH(kernel_values)(kernel, line, columns, count, values);
}

HWY_EXPORT(add_scaled_wide);
void add_scaled_wide(double factor, const float* values, std::size_t count, double* sums) {
    HWY_DYNAMIC_DISPATCH(add_scaled_wide)(factor, values, count, sums);
}

HWY_EXPORT(weighted_rows);
void weighted_rows(std::span<const float> values, const double* coefficients, std::size_t width,
                   double* sums) {
    HWY_DYNAMIC_DISPATCH(weighted_rows)(values, coefficients, width, sums);
}

HWY_EXPORT(step_and_find_rising);
Index step_and_find_rising(const SmoArrays& arrays, double step, const float* rising_row,
                           const float* falling_row, double offset) {
    return HWY_DYNAMIC_DISPATCH(step_and_find_rising)(arrays, step, rising_row, falling_row,
                                                      offset);
}

HWY_EXPORT(find_falling);
Falling find_falling(const SmoArrays& arrays, double slope, float diagonal, const float* row) {
    return HWY_DYNAMIC_DISPATCH(find_falling)(arrays, slope, diagonal, row);
}

}  // namespace lexatlas::simd
#endif
