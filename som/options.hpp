#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lexatlas {

enum class GridShape : std::uint8_t { hex, rect };

constexpr auto names_of(GridShape /*shape*/) {
    return std::to_array<std::string_view>({"hex", "rect"});
}

enum class Distance : std::uint8_t { cosine, euclidean };

constexpr auto names_of(Distance /*distance*/) {
    return std::to_array<std::string_view>({"cosine", "euclidean"});
}

enum class Period : std::uint8_t { automatic, hour, day, week, month, quarter, year };

constexpr auto names_of(Period /*period*/) {
    return std::to_array<std::string_view>(
        {"auto", "hour", "day", "week", "month", "quarter", "year"});
}

struct MapOptions {
    static constexpr std::size_t max_side = 256;
    static constexpr std::size_t max_epochs = 100'000;

    /// 0: a number that suits the size of the collection. So too for the map's size.
    std::size_t clusters = 0;
    std::size_t columns = 0;
    std::size_t rows = 0;
    GridShape shape = GridShape::hex;
    Distance distance = Distance::cosine;
    std::size_t epochs = 20;
    /// How strongly a document is drawn to its own cluster's units, in mean cosines.
    double cohesion = 0.25;
};

}  // namespace lexatlas
