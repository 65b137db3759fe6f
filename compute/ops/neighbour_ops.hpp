#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "compute/ops/arithmetic.hpp"
#include "compute/ops/rows.hpp"

namespace lexatlas {

struct Neighbour {
    Index row = no_index;
    float score = -INFINITY;

    bool operator==(const Neighbour&) const = default;
};

/// Ties go to the lowest row.
inline bool is_nearer(const Neighbour& a, const Neighbour& b) {
    return a.score != b.score ? a.score > b.score : a.row < b.row;
}

/// For each of some queries: up to `count` rows, nearest first.
struct Neighbours {
    std::size_t count = 1;
    std::vector<Neighbour> places{};  ///< Queries x `count`. Those left over have no row.

    static Neighbours none(std::size_t queries, std::size_t count) {
        return {.count = count, .places = std::vector<Neighbour>(queries * count)};
    }

    [[nodiscard]] std::size_t queries() const { return places.size() / count; }
    [[nodiscard]] std::span<Neighbour> places_of(std::size_t query) {
        return std::span(places).subspan(query * count, count);
    }
    /// The places that are taken.
    [[nodiscard]] std::span<const Neighbour> of(std::size_t query) const {
        const auto all = std::span(places).subspan(query * count, count);
        return {all.begin(), std::ranges::find(all, no_index, &Neighbour::row)};
    }

    bool operator==(const Neighbours&) const = default;
};

/// Which rows a query gets.
struct Wanted {
    std::size_t count = 1;    ///< At least 1.
    float above = -INFINITY;  ///< Only those that score more.
    /// Query q sees only the rows below q + horizon.
    std::int64_t horizon = no_index;

    /// How many of so many rows a query sees.
    [[nodiscard]] LEXATLAS_SHARED std::size_t seen(std::size_t query, std::size_t rows) const {
        const std::int64_t end = static_cast<std::int64_t>(query) + horizon;
        if (end < 0) return 0;
        const std::size_t below = end;
        return below < rows ? below : rows;
    }
};

/// Some rows, ready to be searched.
class NeighbourIndex {
public:
    virtual ~NeighbourIndex() = default;

    /// The rows with the largest dot products, in single precision. The queries have the rows' form
    /// and width.
    virtual Neighbours nearest(const Matrix& queries, const Wanted& wanted) = 0;
};

/// On which side of each of some random planes a row lies (Charikar 2002). Two rows differ in a bit
/// with probability angle / pi.
using Sketch = std::array<std::uint64_t, 4>;
inline constexpr std::size_t sketch_bits = 256;

/// Rows may have millions of columns, so the planes are not stored. Each column's coefficients are
/// a stretch of one short table of noise, which starts at one of so many places.
inline constexpr std::size_t noise_starts = std::size_t{1} << 15;

LEXATLAS_SHARED Index noise_start(Index column) {
    std::uint64_t bits = (column + std::uint64_t{1}) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 32)) * 0xbf58476d1ce4e5b9;
    return (bits >> 40) % noise_starts;
}

class NeighbourOps {
public:
    virtual ~NeighbourOps() = default;

    virtual std::unique_ptr<NeighbourIndex> make_index(const Rows& rows) = 0;
    /// Bit b of a row x says whether the sum over c of x_c * noise[noise_start(c) + b] is above 0.
    virtual Buffer<Sketch> sketch(const Rows& rows, std::span<const float> noise) = 0;
};

}  // namespace lexatlas
