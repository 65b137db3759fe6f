#include "compute/cpu/simd.hpp"

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/cpu/simd_dense.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lexatlas::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, patch_columns / 2> doubles;
constexpr std::size_t lanes = hn::MaxLanes(doubles);
using Doubles = hn::Vec<decltype(doubles)>;

Patch patch_products(const double* left, const double* right, std::size_t depth) {
    Patch patch;
    for (std::size_t j = 0; j < patch_columns; j += 2 * lanes) {
        std::array<Doubles, 2 * patch_rows> sums{};
        for (std::size_t k = 0; k < depth; ++k) {
            const Doubles first = hn::LoadU(doubles, right + k * patch_columns + j);
            const Doubles second = hn::LoadU(doubles, right + k * patch_columns + j + lanes);
            for (std::size_t i = 0; i < patch_rows; ++i) {
                const Doubles value = hn::Set(doubles, left[k * patch_rows + i]);
                sums[2 * i] = hn::MulAdd(value, first, sums[2 * i]);
                sums[2 * i + 1] = hn::MulAdd(value, second, sums[2 * i + 1]);
            }
        }
        for (std::size_t at = 0; at < sums.size(); ++at)
            hn::StoreU(sums[at], doubles, &patch[at / 2 * patch_columns + j + at % 2 * lanes]);
    }
    return patch;
}

double wide_dot(const double* left, const double* right, std::size_t count) {
    Doubles sums = hn::Zero(doubles);
    std::size_t at = 0;
    for (; at + lanes <= count; at += lanes)
        sums = hn::MulAdd(hn::LoadU(doubles, left + at), hn::LoadU(doubles, right + at), sums);
    double sum = hn::GetLane(hn::SumOfLanes(doubles, sums));
    for (; at < count; ++at) sum += left[at] * right[at];
    return sum;
}

}  // namespace
}  // namespace lexatlas::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lexatlas::simd {

HWY_EXPORT(patch_products);
Patch patch_products(const double* left, const double* right, std::size_t depth) {
    return HWY_DYNAMIC_DISPATCH(patch_products)(left, right, depth);
}

HWY_EXPORT(wide_dot);
double wide_dot(const double* left, const double* right, std::size_t count) {
    return HWY_DYNAMIC_DISPATCH(wide_dot)(left, right, count);
}

}  // namespace lexatlas::simd
#endif
