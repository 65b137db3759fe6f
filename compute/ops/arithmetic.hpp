#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

// Arithmetic that every back end must do in the same way, written once for host and device code.

#ifdef __CUDACC__
#define LEXATLAS_SHARED __host__ __device__ inline
#else
#define LEXATLAS_SHARED inline
#endif

namespace lexatlas {

LEXATLAS_SHARED std::uint32_t bits_of(float value) {
    std::uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

LEXATLAS_SHARED float float_of(std::uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/// The upper half of a float: its range, and 8 bits of precision.
using Bfloat16 = std::uint16_t;

LEXATLAS_SHARED Bfloat16 to_bfloat16(float value) {
    return (bits_of(value) + 0x8000U) >> 16;
}

LEXATLAS_SHARED float from_bfloat16(Bfloat16 value) {
    return float_of(std::uint32_t{value} << 16);
}

/// Cut to 16 significant bits. Its product with a bfloat16 is then exact, so a sum of such products
/// is the same with and without fused multiply-add.
LEXATLAS_SHARED float cut_for_exact_product(float value) {
    return float_of(bits_of(value) & 0xFFFFFF00U);
}

LEXATLAS_SHARED float term_frequency(float count, bool sublinear) {
    return sublinear && count != 1 ? static_cast<float>(1 + log(double{count})) : count;
}

/// Sums in fixed point are the same in any order. This is their 1.
inline constexpr float fixed_one = 0x1p30F;

/// A term's share of a document in fixed point. Each term has its own `scale`, which takes its
/// sum over all documents to `fixed_one`; that shifts the gains of all clusters alike.
LEXATLAS_SHARED std::int32_t fixed_share(float share, float scale) {
    return static_cast<std::int32_t>(share * scale) + 1;
}

/// A document's mass, the sum of its shares, in fixed point and rounded up.
inline constexpr float mass_one = 0x1p12F;

LEXATLAS_SHARED std::int64_t fixed_mass(float mass) {
    return static_cast<std::int64_t>(mass * mass_one) + 1;
}

LEXATLAS_SHARED std::uint32_t scramble(std::uint32_t bits) {
    bits = (bits ^ (bits >> 16)) * 0x7FEB352DU;
    bits = (bits ^ (bits >> 15)) * 0x846CA68BU;
    return bits ^ (bits >> 16);
}

/// One document from each whole run of 2^shift, drawn so that no period in the input shows.
struct Thinning {
    unsigned shift = 0;

    /// The least that leaves fewer than `limit`.
    static Thinning below(std::size_t limit, std::size_t documents) {
        Thinning thinning;
        while (thinning.count(documents) >= limit) ++thinning.shift;
        return thinning;
    }

    [[nodiscard]] LEXATLAS_SHARED std::size_t count(std::size_t documents) const {
        return documents >> shift;
    }
    [[nodiscard]] LEXATLAS_SHARED std::uint32_t document(std::uint32_t place) const {
        return place << shift | (scramble(place) & ((1U << shift) - 1));
    }
};

/// An entry of a row of this length, scaled so that the product of two is their part of the rows'
/// cosine in fixed point. Both are scaled alike, which keeps a kernel table symmetric to the bit.
LEXATLAS_SHARED float root_scaled(float value, float length) {
    return length > 0 ? value / length * 0x1p15F : 0;
}

LEXATLAS_SHARED std::int32_t nearest_integer(float value) {
    return static_cast<std::int32_t>(lrintf(value));
}

/// The place of the pair that a support vector of class `own` serves with its `k`th coefficient,
/// in the order (0,1), (0,2), ..., (1,2), ...
LEXATLAS_SHARED std::size_t pair_of_coefficient(std::size_t own, std::size_t k,
                                                std::size_t classes) {
    const std::size_t a = k < own ? k : own;
    const std::size_t b = k < own ? own : k + 1;
    return a * (2 * classes - a - 1) / 2 + b - a - 1;
}

inline constexpr float inverse_e = 0.36787944F;

}  // namespace lexatlas
