#pragma once

#include <span>
#include <vector>

#include "compute/ops/map_ops.hpp"
#include "core/json.hpp"
#include "som/options.hpp"

namespace lexatlas {

struct Point {
    double x = 0;
    double y = 0;
};

/// Unit number = y * columns + x. On a hexagonal grid the odd rows are shifted half a step to the
/// right, and the rows are closer, so that all six neighbours are one step away.
struct Grid {
    std::size_t columns = 1;
    std::size_t rows = 1;
    GridShape shape = GridShape::hex;

    [[nodiscard]] std::size_t units() const { return columns * rows; }
    /// In steps, from the centre of unit 0.
    [[nodiscard]] Point centre(Index unit) const;

    [[nodiscard]] double distance(Index a, Index b) const;
    /// The units that touch this one: six, or eight with the diagonals of a rectangular grid.
    [[nodiscard]] std::vector<Index> neighbours(Index unit) const;
    [[nodiscard]] bool touch(Index a, Index b) const { return distance(a, b) < 1.5; }
    /// Squares that meet only at a corner would not look joined.
    [[nodiscard]] bool share_a_side(Index a, Index b) const { return distance(a, b) < 1.1; }

    /// Gives each unit whose value is `no_index` that of the nearest unit that has one.
    void fill_gaps(std::vector<Index>& values) const;

    /// A Gaussian whose standard deviation is `radius` steps.
    [[nodiscard]] Neighbourhood neighbourhood(double radius) const;
    /// Half as many columns and rows.
    [[nodiscard]] Grid coarser() const;

    [[nodiscard]] Json to_json() const;
    static Grid from_json(const Json& json);

    bool operator==(const Grid&) const = default;
};

/// result[u] = sum over v of h(u, v) * values[v]
std::vector<float> blur(const Neighbourhood& neighbourhood, std::span<const float> values);

}  // namespace lexatlas
