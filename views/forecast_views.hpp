#pragma once

#include "svm/forecast/forecast.hpp"

namespace lexatlas {

/// One row for each point that was forecast: the backtest's, and then the future's.
std::string forecast_csv(const Forecast& forecast);
Json forecast_json(const Forecast& forecast);
/// The model that was chosen, and the backtest's errors.
std::vector<std::string> forecast_summary(const Forecast& forecast);
/// The end of the series with the forecasts and their intervals, in SVG.
std::string forecast_plot(const Forecast& forecast);

}  // namespace lexatlas
