#include <array>

#include "compute/cpu/simd.hpp"

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/cpu/simd_maps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lexatlas::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, padding> floats;
constexpr hn::RebindToSigned<decltype(floats)> integers;
constexpr hn::Rebind<std::uint16_t, decltype(floats)> halves;
constexpr std::size_t lanes = hn::MaxLanes(floats);
using Floats = hn::Vec<decltype(floats)>;
/// A term's row is seldom in the nearer caches, so it is asked for early.
constexpr std::size_t terms_ahead = 12;

HWY_INLINE Floats load_bfloat16(const Bfloat16* source) {
    return hn::BitCast(floats,
                       hn::ShiftLeft<16>(hn::PromoteTo(integers, hn::LoadU(halves, source))));
}

/// Good to 2e-5. It uses no fused multiply-add, which some processors lack.
HWY_INLINE Floats portable_log2(Floats x) {
    // NOLINTNEXTLINE(modernize-use-std-numbers): a fitted coefficient, only near log2(e).
    constexpr std::array series{0.04526829F, -0.19351652F, 0.41524556F, -0.70886522F, 1.44187990F};
    const auto bits = hn::BitCast(integers, x);
    const auto exponent = hn::Sub(hn::ShiftRight<23>(bits), hn::Set(integers, 127));
    const auto mantissa = hn::Sub(bits, hn::ShiftLeft<23>(exponent));
    const Floats t = hn::Sub(hn::BitCast(floats, mantissa), hn::Set(floats, 1));
    Floats sum = hn::Zero(floats);
    for (const float coefficient : series)
        sum = hn::Mul(hn::Add(sum, hn::Set(floats, coefficient)), t);
    return hn::Add(sum, hn::ConvertTo(floats, exponent));
}

const char* instruction_set() {
    return hwy::TargetName(HWY_TARGET);
}

void tile_products(const SparseRow& document, const Bfloat16* tile, float* sums) {
    std::array<Floats, tile_units / lanes> totals{};
    for (std::size_t i = 0; i < document.size(); ++i) {
        if (i + terms_ahead < document.size()) {
            const Bfloat16* later =
                tile + std::size_t{document.columns[i + terms_ahead]} * tile_units;
            __builtin_prefetch(later);
            __builtin_prefetch(later + tile_units / 2);
        }
        const Bfloat16* weights = tile + std::size_t{document.columns[i]} * tile_units;
        const Floats value = hn::Set(floats, document.values[i]);
        for (std::size_t k = 0; k < totals.size(); ++k) {
            totals[k] = hn::MulAdd(value, load_bfloat16(weights + k * lanes), totals[k]);
        }
    }
    for (std::size_t k = 0; k < totals.size(); ++k) hn::StoreU(totals[k], floats, sums + k * lanes);
}

void offer_units(const float* sums, const float* scales, const float* bonus, std::size_t count,
                 Index first_unit, Leaders& leaders) {
    for (std::size_t at = 0; at < count; at += lanes) {
        const Floats cosines =
            hn::Mul(hn::LoadU(floats, sums + at), hn::LoadU(floats, scales + at));
        const Floats scores = hn::Add(cosines, hn::LoadU(floats, bonus + at));
        if (hn::AllFalse(floats, hn::Gt(scores, hn::Set(floats, leaders.second_score)))) continue;
        for (std::size_t i = at; i < at + lanes; ++i) {
            const float cosine = sums[i] * scales[i];
            const float score = cosine + bonus[i];
            const auto unit = static_cast<Index>(first_unit + i);
            if (score > leaders.best_score) {
                leaders = {.best_score = score,
                           .second_score = leaders.best_score,
                           .best = unit,
                           .second = leaders.best,
                           .cosine = cosine};
            } else if (score > leaders.second_score) {
                leaders.second_score = score;
                leaders.second = unit;
            }
        }
    }
}

void add_scaled(float factor, const float* row, std::size_t count, float* sums) {
    const Floats factors = hn::Set(floats, factor);
    for (std::size_t at = 0; at < count; at += lanes) {
        const Floats sum = hn::LoadU(floats, sums + at);
        hn::StoreU(hn::MulAdd(factors, hn::LoadU(floats, row + at), sum), floats, sums + at);
    }
}

void add_to_alternate_rows(std::span<const float> factors, const float* row, std::size_t count,
                           float* sums, std::size_t step) {
    for (std::size_t k = 0; k < factors.size(); k += 2)
        add_scaled(factors[k], row, count, sums + k * step);
}

void add_scaled_bfloat16(float factor, const Bfloat16* row, std::size_t count, float* sums) {
    const Floats factors = hn::Set(floats, factor);
    for (std::size_t at = 0; at < count; at += lanes) {
        const Floats sum = hn::LoadU(floats, sums + at);
        hn::StoreU(hn::MulAdd(factors, load_bfloat16(row + at), sum), floats, sums + at);
    }
}

void store_weights(const float* weights, std::size_t count, Bfloat16* tiles,
                   std::size_t tile_stride, float* squares) {
    constexpr hn::RebindToUnsigned<decltype(floats)> words;
    for (std::size_t at = 0; at < count; at += lanes) {
        const auto bits = hn::BitCast(words, hn::LoadU(floats, weights + at));
        const auto rounded = hn::ShiftRight<16>(hn::Add(bits, hn::Set(words, 0x8000)));
        hn::StoreU(hn::DemoteTo(halves, hn::BitCast(integers, rounded)), halves,
                   tiles + at / tile_units * tile_stride + at % tile_units);
        const Floats weight = hn::BitCast(floats, hn::ShiftLeft<16>(rounded));
        hn::StoreU(hn::MulAdd(weight, weight, hn::LoadU(floats, squares + at)), floats,
                   squares + at);
    }
}

/// For `Count` vectors of clusters, from `first` on.
template <std::size_t Count, bool Rough>
HWY_INLINE void some_gains(const SparseRow& shares, float mass, const ClusterArrays& clusters,
                           Index own, std::size_t first, float* gains) {
    const auto& [count, stride, scales, sums, masses, prior] = clusters;
    std::array<hn::Vec<decltype(integers)>, Count> owns;
    std::array<Floats, Count> totals;
    for (std::size_t k = 0; k < Count; ++k) {
        const std::size_t at = first + k * lanes;
        const auto is_own = hn::Eq(hn::Iota(integers, static_cast<std::int32_t>(at)),
                                   hn::Set(integers, static_cast<std::int32_t>(own)));
        const Floats added = hn::IfThenElse(hn::RebindMask(floats, is_own),
                                            hn::Set(floats, -mass / 2), hn::Set(floats, mass / 2));
        owns[k] = hn::VecFromMask(integers, is_own);
        totals[k] = hn::Mul(hn::Set(floats, (prior - 1) * mass),
                            portable_log2(hn::Add(hn::LoadU(floats, masses + at), added)));
    }
    for (std::size_t i = 0; i < shares.size(); ++i) {
        if (i + terms_ahead < shares.size()) {
            const std::int32_t* later = sums + shares.columns[i + terms_ahead] * stride + first;
            for (std::size_t at = 0; at < Count * lanes; at += padding)
                __builtin_prefetch(later + at);
        }
        const Index term = shares.columns[i];
        const std::int32_t fixed = fixed_share(shares.values[i], scales[term]);
        const Floats part = hn::Set(floats, static_cast<float>(fixed) * inverse_e);
        const Floats share =
            hn::Set(floats, Rough ? shares.values[i] * 0x1p-23F : shares.values[i]);
        for (std::size_t k = 0; k < Count; ++k) {
            const auto others =
                hn::Sub(hn::LoadU(integers, sums + term * stride + first + k * lanes),
                        hn::And(owns[k], hn::Set(integers, fixed)));
            const Floats sum = hn::Add(hn::ConvertTo(floats, others), part);
            // A float's bits, as an integer, follow its logarithm in straight pieces.
            const Floats logarithm =
                Rough ? hn::ConvertTo(floats, hn::BitCast(integers, sum)) : portable_log2(sum);
            totals[k] = hn::Add(totals[k], hn::Mul(share, logarithm));
        }
    }
    for (std::size_t k = 0; k < Count; ++k)
        hn::StoreU(totals[k], floats, gains + first + k * lanes);
}

template <bool Rough>
void all_gains(const SparseRow& shares, float mass, const ClusterArrays& clusters, Index own,
               float* gains) {
    for (std::size_t first = 0; first < clusters.count; first += 4 * lanes) {
        switch (divide_up(clusters.count - first, lanes)) {
            case 1: some_gains<1, Rough>(shares, mass, clusters, own, first, gains); break;
            case 2: some_gains<2, Rough>(shares, mass, clusters, own, first, gains); break;
            case 3: some_gains<3, Rough>(shares, mass, clusters, own, first, gains); break;
            default: some_gains<4, Rough>(shares, mass, clusters, own, first, gains);
        }
    }
}

void cluster_gains(const SparseRow& shares, float mass, const ClusterArrays& clusters, Index own,
                   bool rough, float* gains) {
    (rough ? all_gains<true> : all_gains<false>)(shares, mass, clusters, own, gains);
}

}  // namespace
}  // namespace lexatlas::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lexatlas::simd {

HWY_EXPORT(instruction_set);
const char* instruction_set() {
    return HWY_DYNAMIC_DISPATCH(instruction_set)();
}

HWY_EXPORT(tile_products);
void tile_products(const SparseRow& document, const Bfloat16* tile, float* sums) {
    HWY_DYNAMIC_DISPATCH(tile_products)(document, tile, sums);
}

HWY_EXPORT(offer_units);
void offer_units(const float* sums, const float* scales, const float* bonus, std::size_t count,
                 Index first_unit, Leaders& leaders) {
    HWY_DYNAMIC_DISPATCH(offer_units)(sums, scales, bonus, count, first_unit, leaders);
}

HWY_EXPORT(add_scaled);
void add_scaled(float factor, const float* row, std::size_t count, float* sums) {
    HWY_DYNAMIC_DISPATCH(add_scaled)(factor, row, count, sums);
}

HWY_EXPORT(add_to_alternate_rows);
void add_to_alternate_rows(std::span<const float> factors, const float* row, std::size_t count,
                           float* sums, std::size_t step) {
    HWY_DYNAMIC_DISPATCH(add_to_alternate_rows)(factors, row, count, sums, step);
}

HWY_EXPORT(add_scaled_bfloat16);
void add_scaled_bfloat16(float factor, const Bfloat16* row, std::size_t count, float* sums) {
    HWY_DYNAMIC_DISPATCH(add_scaled_bfloat16)(factor, row, count, sums);
}

HWY_EXPORT(store_weights);
void store_weights(const float* weights, std::size_t count, Bfloat16* tiles,
                   std::size_t tile_stride, float* squares) {
    HWY_DYNAMIC_DISPATCH(store_weights)(weights, count, tiles, tile_stride, squares);
}

HWY_EXPORT(cluster_gains);
void cluster_gains(const SparseRow& shares, float mass, const ClusterArrays& clusters, Index own,
                   bool rough, float* gains) {
    HWY_DYNAMIC_DISPATCH(cluster_gains)(shares, mass, clusters, own, rough, gains);
}

}  // namespace lexatlas::simd
#endif
