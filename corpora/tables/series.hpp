#pragma once

#include "core/dates.hpp"
#include "core/journal.hpp"
#include "corpora/options.hpp"

namespace lexatlas {

struct SeriesInput {
    /// One path, and its dialect and encoding.
    Input table{};
    /// By name or by number from 1. Empty: the one column of numbers besides the times.
    std::string column{};
    /// Empty: the first column of dates, or a first column that counts the rows. "none": no times.
    std::string time_column{};
};

/// Evenly spaced times: dates a number of seconds or months apart, or plain numbers.
struct TimeAxis {
    enum class Unit : std::uint8_t { number, second, month };

    Unit unit = Unit::number;
    double first = 1;
    double step = 1;

    /// Of the point at this place, which may lie past the last.
    [[nodiscard]] std::string label(std::size_t place) const;
};

struct Series {
    std::string source{};
    std::string name{};
    std::vector<double> values{};  ///< The earliest first.
    TimeAxis times{};
};

/// Throws for a missing value or a gap in the times, and names the place.
Series read_series(const SeriesInput& input, Journal& journal);

}  // namespace lexatlas
