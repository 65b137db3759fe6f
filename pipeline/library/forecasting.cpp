#include "lexatlas/forecasting.hpp"

#include <fmt/format.h>

#include "pipeline/library/call.hpp"
#include "views/forecast_views.hpp"

namespace lexatlas {
namespace {

Series series_of(const TimeSeries& given, Journal& journal) {
    if (!given.file.empty()) {
        if (!given.values.empty()) throw UsageError("give only one of values and a file");
        SeriesInput input{.table = input_of(given.reading),
                          .column = given.column,
                          .time_column = given.time_column};
        input.table.paths = {given.file};
        return read_series(input, journal);
    }
    for (std::size_t i = 0; i < given.values.size(); ++i) {
        if (!std::isfinite(given.values[i]))
            throw Error(
                fmt::format("point {} of the series is {}; mend it", i + 1, given.values[i]));
    }
    return {.source = "the input", .name = given.name, .values = given.values};
}

}  // namespace

ForecastReport forecast_series(const TimeSeries& series, const ForecastSettings& settings,
                               const RunSettings& run) {
    constexpr std::size_t most_steps = 100'000;
    if (const std::size_t steps = settings.horizon.value_or(1); steps == 0 || steps > most_steps)
        throw UsageError(fmt::format("horizon: {} is not from 1 to {}", steps, most_steps));
    if (const double share = settings.backtest.value_or(1); !(share > 0) || share > 1)
        throw UsageError(fmt::format("backtest: {} is not above 0 and at most 1", share));
    ForecastReport report;
    call(run, [&](Context& context) {
        const Forecast result =
            forecast(series_of(series, context.journal),
                     {.horizon = settings.horizon, .backtest = settings.backtest}, context);
        report = {.json = forecast_json(result).dump(),
                  .summary = forecast_summary(result),
                  .plot = forecast_plot(result),
                  .values = result.future.value_or(ForecastRun()).values};
    });
    return report;
}

}  // namespace lexatlas
