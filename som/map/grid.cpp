#include "som/map/grid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/names.hpp"

namespace lexatlas {
namespace {

double row_spacing(GridShape shape) {
    return shape == GridShape::hex ? std::numbers::sqrt3 / 2 : 1;
}

std::size_t apart(std::size_t a, std::size_t b) {
    return std::max(a, b) - std::min(a, b);
}

std::size_t half_steps(std::size_t x, std::size_t y, bool staggered) {
    return 2 * x + (staggered ? y % 2 : 0);
}

/// Taps `spacing` apart, out to where they no longer count in a bfloat16 or the grid ends.
std::vector<float> gaussian_taps(double radius, double spacing, std::size_t most) {
    constexpr double reach = 3.3;
    std::vector<float> taps;
    for (std::size_t tap = 0; tap < most; ++tap) {
        const double deviations = static_cast<double>(tap) * spacing / radius;
        if (deviations > reach) break;
        taps.push_back(static_cast<float>(std::exp(-deviations * deviations / 2)));
    }
    return taps;
}

}  // namespace

Point Grid::centre(Index unit) const {
    const std::size_t y = unit / columns;
    return {.x = static_cast<double>(half_steps(unit % columns, y, shape == GridShape::hex)) / 2,
            .y = static_cast<double>(y) * row_spacing(shape)};
}

double Grid::distance(Index a, Index b) const {
    const double across = centre(a).x - centre(b).x;
    const double down = centre(a).y - centre(b).y;
    return std::sqrt(across * across + down * down);
}

std::vector<Index> Grid::neighbours(Index unit) const {
    std::vector<Index> found;
    const std::size_t x = unit % columns;
    const std::size_t y = unit / columns;
    for (std::size_t row = y > 0 ? y - 1 : 0; row < std::min(y + 2, rows); ++row) {
        for (std::size_t column = x > 0 ? x - 1 : 0; column < std::min(x + 2, columns); ++column) {
            const Index other = row * columns + column;
            if (other != unit && touch(unit, other)) found.push_back(other);
        }
    }
    return found;
}

void Grid::fill_gaps(std::vector<Index>& values) const {
    std::vector<Index> reached;
    for (Index unit = 0; unit < units(); ++unit) {
        if (values[unit] != no_index) reached.push_back(unit);
    }
    for (std::size_t next = 0; next < reached.size() && reached.size() < units(); ++next) {
        const Index from = reached[next];
        for (const Index unit : neighbours(from)) {
            if (values[unit] != no_index) continue;
            values[unit] = values[from];
            reached.push_back(unit);
        }
    }
}

Neighbourhood Grid::neighbourhood(double radius) const {
    return {.columns = columns,
            .rows = rows,
            .staggered = shape == GridShape::hex,
            .vertical = gaussian_taps(radius, row_spacing(shape), rows),
            .horizontal = gaussian_taps(radius, 0.5, 2 * columns)};
}

Grid Grid::coarser() const {
    return {.columns = divide_up(columns, 2), .rows = divide_up(rows, 2), .shape = shape};
}

Json Grid::to_json() const {
    return Json::Object{{"rows", rows}, {"columns", columns}, {"shape", name_of(shape)}};
}

Grid Grid::from_json(const Json& json) {
    return {.columns = json["columns"].count(),
            .rows = json["rows"].count(),
            .shape = parse_name<GridShape>(json["shape"].text(), "grid")};
}

std::vector<float> blur(const Neighbourhood& neighbourhood, std::span<const float> values) {
    const auto& [columns, rows, staggered, vertical, horizontal] = neighbourhood;
    std::vector<float> result(values.size());
    for (std::size_t from = 0; from < values.size(); ++from) {
        if (values[from] == 0) continue;
        const std::size_t from_x = from % columns;
        const std::size_t from_y = from / columns;
        const std::size_t reach = horizontal.size() / 2 + 1;
        for (std::size_t y = from_y - std::min(from_y, vertical.size() - 1);
             y < std::min(from_y + vertical.size(), rows); ++y) {
            for (std::size_t x = from_x - std::min(from_x, reach);
                 x < std::min(from_x + reach, columns); ++x) {
                const std::size_t tap =
                    apart(half_steps(x, y, staggered), half_steps(from_x, from_y, staggered));
                if (tap >= horizontal.size()) continue;
                result[y * columns + x] +=
                    values[from] * vertical[apart(y, from_y)] * horizontal[tap];
            }
        }
    }
    return result;
}

}  // namespace lexatlas
