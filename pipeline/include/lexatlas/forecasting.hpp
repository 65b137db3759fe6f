#pragma once

#include "lexatlas/documents.hpp"
#include "lexatlas/settings.hpp"

namespace lexatlas {

/// Evenly spaced values with the earliest first, or a file that holds them.
struct TimeSeries {
    std::vector<double> values{};
    std::string name = "series";

    std::filesystem::path file{};
    std::string column{};
    std::string time_column{};
    FileSettings reading{};
};

struct ForecastSettings {
    std::optional<std::size_t> horizon{};
    std::optional<double> backtest{};
};

/// What `lexatlas forecast` writes.
struct ForecastReport {
    std::string json{};
    std::vector<std::string> summary{};
    std::string plot{};  ///< In SVG.
    /// The points that follow the series, as the JSON has them with their intervals.
    std::vector<double> values{};
};

[[gnu::visibility("default")]] ForecastReport forecast_series(const TimeSeries& series,
                                                              const ForecastSettings& settings = {},
                                                              const RunSettings& run = {});

}  // namespace lexatlas
