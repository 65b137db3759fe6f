#pragma once

#include "gpu/cuda/gpu.hpp"

// Most GPUs do double precision at 1/32 or 1/64 of the single rate. There the inner loops that need
// more digits than a float has take a `FloatPair` as their `Number`, and elsewhere a double.

namespace lexatlas::cuda {

/// The sum of two floats, good to 48 bits (Dekker 1971). The tail is too small to change the head.
struct alignas(double) FloatPair {
    float head;
    float tail;

    FloatPair() = default;
    __device__ FloatPair(float large, float small) : head(large), tail(small) {}
    __device__ explicit FloatPair(float value) : head(value), tail(0) {}
    __device__ explicit FloatPair(double value)
        : head(static_cast<float>(value)), tail(static_cast<float>(value - head)) {}

    __device__ explicit operator float() const { return head; }
    __device__ explicit operator double() const { return double{head} + tail; }

    __device__ static FloatPair sum_of(float a, float b) {
        const float sum = a + b;
        const float taken = sum - a;
        return {sum, (a - (sum - taken)) + (b - taken)};
    }

    __device__ FloatPair operator+(FloatPair other) const {
        const FloatPair heads = sum_of(head, other.head);
        return sum_of(heads.head, heads.tail + (tail + other.tail));
    }
    __device__ FloatPair operator-() const { return {-head, -tail}; }
    __device__ FloatPair operator-(FloatPair other) const { return *this + -other; }
    __device__ FloatPair& operator+=(FloatPair other) { return *this = *this + other; }
    __device__ FloatPair& operator-=(FloatPair other) { return *this = *this - other; }

    /// The intrinsic keeps the compiler from fusing the product with a later sum.
    __device__ FloatPair operator*(float factor) const {
        const float product = __fmul_rn(head, factor);
        return {product, fmaf(tail, factor, fmaf(head, factor, -product))};
    }
    __device__ FloatPair operator*(FloatPair other) const {
        const FloatPair product = *this * other.head;
        return {product.head, fmaf(head, other.tail, product.tail)};
    }

    __device__ bool operator==(FloatPair other) const {
        return head == other.head && tail == other.tail;
    }
    __device__ bool operator<(FloatPair other) const {
        return head < other.head || (head == other.head && tail < other.tail);
    }
};

template <class To, class From>
__device__ To same_bits(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to{};
    memcpy(&to, &from, sizeof(To));
    return to;
}

/// The kernel, of these two forms of one, that suits the GPU.
template <class Kernel>
Kernel by_precision(Runtime& gpu, Kernel with_doubles, Kernel with_pairs) {
    return as_cuda(gpu).has_fast_doubles() ? with_doubles : with_pairs;
}

}  // namespace lexatlas::cuda
