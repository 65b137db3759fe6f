#include "compute/cpu/simd_neighbours.hpp"

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/cpu/simd_neighbours.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lexatlas::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> floats;
constexpr std::size_t lanes = hn::MaxLanes(floats);
using Floats = hn::Vec<decltype(floats)>;

std::size_t find_above(std::span<const float> scores, std::size_t first, float bar) {
    const Floats bars = hn::Set(floats, bar);
    while (first + lanes <= scores.size() &&
           hn::AllFalse(floats, hn::Gt(hn::LoadU(floats, &scores[first]), bars)))
        first += lanes;
    while (first < scores.size() && scores[first] <= bar) ++first;
    return first;
}

Sketch sketch_of(const SparseRow& row, const float* noise) {
    constexpr std::size_t registers = 8;
    Sketch sketch{};
    for (std::size_t first = 0; first < sketch_bits; first += registers * lanes) {
        std::array<Floats, registers> sums{};
        for (std::size_t i = 0; i < row.size(); ++i) {
            const float* stretch = noise + noise_start(row.columns[i]) + first;
            const Floats value = hn::Set(floats, row.values[i]);
            for (std::size_t r = 0; r < registers; ++r)
                sums[r] = hn::MulAdd(value, hn::LoadU(floats, stretch + r * lanes), sums[r]);
        }
        for (std::size_t r = 0, bit = first; r < registers; ++r, bit += lanes) {
            std::uint64_t signs = 0;
            hn::StoreMaskBits(floats, hn::Gt(sums[r], hn::Zero(floats)),
                              reinterpret_cast<std::uint8_t*>(&signs));
            sketch[bit / 64] |= signs << bit % 64;
        }
    }
    return sketch;
}

std::vector<ClosePair> close_pairs(std::span<const Sketch> sketches, std::size_t count,
                                   std::size_t window, Index most_distance) {
    std::vector<ClosePair> pairs;
    for (Index i = 0; i < count; ++i) {
        const auto [a, b, c, d] = sketches[i];
        const std::size_t end = std::min(i + 1 + window, sketches.size());
        for (Index j = i + 1; j < end; ++j) {
            const Sketch& other = sketches[j];
            const Index distance = hwy::PopCount(a ^ other[0]) + hwy::PopCount(b ^ other[1]) +
                                   hwy::PopCount(c ^ other[2]) + hwy::PopCount(d ^ other[3]);
            if (distance <= most_distance)
                pairs.push_back({.first = i, .second = j, .distance = distance});
        }
    }
    return pairs;
}

}  // namespace
}  // namespace lexatlas::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lexatlas::simd {

HWY_EXPORT(find_above);
std::size_t find_above(std::span<const float> scores, std::size_t first, float bar) {
    return HWY_DYNAMIC_DISPATCH(find_above)(scores, first, bar);
}

HWY_EXPORT(sketch_of);
Sketch sketch_of(const SparseRow& row, const float* noise) {
    return HWY_DYNAMIC_DISPATCH(sketch_of)(row, noise);
}

HWY_EXPORT(close_pairs);
std::vector<ClosePair> close_pairs(std::span<const Sketch> sketches, std::size_t count,
                                   std::size_t window, Index most_distance) {
    return HWY_DYNAMIC_DISPATCH(close_pairs)(sketches, count, window, most_distance);
}

}  // namespace lexatlas::simd
#endif
