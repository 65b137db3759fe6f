#pragma once

#include <array>
#include <cstdlib>
#include <span>
#include <vector>

#include "core/buffer.hpp"

namespace lexatlas {

/// Per fold: the items that it holds out, in the order drawn.
using Folds = std::vector<std::vector<Index>>;

/// Deals items into folds. With seed 1 it deals as LIBSVM does on glibc, draw for draw.
class FoldDealer {
public:
    explicit FoldDealer(std::uint64_t seed);
    FoldDealer(const FoldDealer&) = delete;
    FoldDealer(FoldDealer&&) = delete;
    FoldDealer& operator=(const FoldDealer&) = delete;
    FoldDealer& operator=(FoldDealer&&) = delete;
    ~FoldDealer() = default;

    /// Deals the numbers from `starts[s]` up to `starts[s + 1]` evenly, for each stratum s.
    Folds deal(std::span<const Index> starts, std::size_t folds);
    Folds deal(Index count, std::size_t folds) {
        return deal(std::array<Index, 2>{0, count}, folds);
    }

private:
    std::array<std::int32_t, 32> table_{};
    random_data state_{};  ///< Points into `table_`.
};

/// The numbers below `count` that are not in `held_out`, ascending.
std::vector<Index> all_but(std::span<const Index> held_out, std::size_t count);

}  // namespace lexatlas
