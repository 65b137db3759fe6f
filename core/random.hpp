#pragma once

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "core/buffer.hpp"

namespace lexatlas {

/// SplitMix64. The standard distributions differ between libraries, and results must not.
class Random {
public:
    /// Different streams of one seed are independent.
    explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(seed) {
        state_ = next() + stream;
        state_ = next();
    }

    std::uint64_t next() {
        state_ += 0x9e3779b97f4a7c15;
        std::uint64_t bits = state_;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    Index below(std::size_t limit) { return next() % limit; }

    /// In [0, 1).
    double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

    template <class T>
    void shuffle(std::vector<T>& items) {
        for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
    }

private:
    std::uint64_t state_;
};

/// first, first + 1, ..., `count` numbers in all.
inline std::vector<Index> sequence(std::size_t count, Index first = 0) {
    std::vector<Index> numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

}  // namespace lexatlas
