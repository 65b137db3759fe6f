#pragma once

#include "corpora/tables/series.hpp"
#include "svm/forecast/autoregression.hpp"

namespace lexatlas {

struct ForecastOptions {
    /// Unset: one season, or with a backtest no forecast at all.
    std::optional<std::size_t> horizon{};
    /// The share of the series, at its end, to test on.
    std::optional<double> backtest{};
};

/// Forecasts of consecutive points, with their 95% intervals.
struct ForecastRun {
    std::size_t first = 0;
    std::vector<double> values{};
    std::vector<double> margins{};
    AutoregressionPlan plan{};
    std::vector<Index> seasons{};
};

/// One step at a time, by a model chosen and fitted on the points before them all.
struct Backtest {
    ForecastRun run{};
    double rmse = 0;
    double naive_rmse = 0;                  ///< Of the last value,
    std::optional<double> seasonal_rmse{};  ///< and of that a season before.
    double coverage = 0;                    ///< Of the intervals.
};

struct Forecast {
    Series series{};
    std::optional<ForecastRun> future{};
    std::optional<Backtest> backtest{};
};

/// Throws for a series that is constant or too short.
Forecast forecast(Series series, const ForecastOptions& options, Context& context);

}  // namespace lexatlas
