#pragma once

#include <cstddef>
#include <cstdint>

#include "core/buffer.hpp"

// oneDNN, as the CPU's encoder sees it. It is behind the module lib/lexatlas/dnnl.so, so that no
// other job loads it. A failure is a `DeviceError`.

namespace lexatlas::cpu {

/// A matrix of signed bytes, outputs x inputs, in the order that this processor reads fastest.
class ByteWeights {
public:
    /// A product has a multiple of `row_step` rows, and at most `most_rows`, since code is
    /// generated for each size.
    static constexpr std::size_t row_step = 16;
    static constexpr std::size_t most_rows = 256;
    /// For a weight, and for the sum of two that are side by side. Without VNNI the products of
    /// such a pair with unsigned bytes are added in 16 bits, and would otherwise saturate.
    static constexpr int largest = 128;

    virtual ~ByteWeights() = default;

    /// sums = rows x weights', exactly, on the calling thread. Many threads may call it at once,
    /// each with its own `scratch`.
    virtual void multiply(const std::uint8_t* rows, std::size_t count, std::int32_t* sums,
                          Buffer<std::byte>& scratch) const = 0;
};

/// What the module exports as `lexatlas_pack`. The weights are row-major.
using PackWeights = ByteWeights*(Buffer<std::int8_t> weights, std::size_t inputs);

}  // namespace lexatlas::cpu
