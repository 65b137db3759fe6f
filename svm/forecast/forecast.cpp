#include "svm/forecast/forecast.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/statistics.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t fewest_points = 24;
constexpr std::size_t most_rows = 7000;

void require_signal(std::span<const double> seen, const Series& series) {
    const bool part = seen.size() < series.values.size();
    if (seen.size() < fewest_points) {
        throw Error(fmt::format(
            "{}: the series is too short: {} to learn from, where {} are needed{}", series.source,
            counted(seen.size(), "point"), fewest_points, part ? "; lower --backtest" : ""));
    }
    if (std::ranges::min(seen) == std::ranges::max(seen)) {
        throw Error(fmt::format("{}: \"{}\" is constant at {:g}{}, so there is nothing to learn",
                                series.source, printable(series.name), seen.front(),
                                part ? " before the backtest" : ""));
    }
}

/// Per step ahead: what 95% of the errors were within, from origins among the points held out. Past
/// the steps that those can test, it grows as a random walk's.
std::vector<double> error_margins(const AutoregressionPlan& plan, std::span<const double> seen,
                                  std::size_t held_from, std::size_t horizon, Context& context) {
    constexpr std::size_t most_origins = 400;
    const std::size_t tested = std::min(horizon, (seen.size() - held_from) / 2);
    const std::size_t places = seen.size() - tested + 1 - held_from;
    std::vector<Index> origins(std::min(places, most_origins));
    for (std::size_t i = 0; i < origins.size(); ++i)
        origins[i] = held_from + i * places / origins.size();
    const auto paths = Autoregression(plan, seen.first(held_from), most_rows, context)
                           .paths(seen, origins, tested, context);
    std::vector<double> margins;
    for (std::size_t step = 0; step < tested; ++step) {
        std::vector<double> errors(paths.size());
        for (std::size_t p = 0; p < paths.size(); ++p)
            errors[p] = std::abs(paths[p][step] - seen[origins[p] + step]);
        margins.push_back(std::max(quantile(errors, 0.95), margins.empty() ? 0 : margins.back()));
    }
    while (margins.size() < horizon)
        margins.push_back(margins[tested - 1] * std::sqrt(ratio(margins.size() + 1, tested)));
    return margins;
}

/// All that can be settled from `seen`, whose last part is held out to choose by.
ForecastRun prepare(std::span<const double> seen, std::size_t horizon, Context& context) {
    const std::size_t held_from = seen.size() - std::min<std::size_t>(seen.size() * 2 / 5, 2000);
    ForecastRun run{.first = seen.size(), .seasons = find_seasons(seen)};
    run.plan = choose_plan(seen, held_from, run.seasons, context);
    run.margins = error_margins(run.plan, seen, held_from, horizon, context);
    return run;
}

Backtest backtest(const Series& series, double share, Context& context) {
    const std::span<const double> all = series.values;
    const auto count = std::clamp<std::size_t>(std::lround(share * static_cast<double>(all.size())),
                                               1, all.size());
    const std::span<const double> seen = all.first(all.size() - count);
    const std::span<const double> truth = all.last(count);
    require_signal(seen, series);
    Backtest test{.run = prepare(seen, 1, context)};
    ForecastRun& run = test.run;
    run.values = Autoregression(run.plan, seen, most_rows, context)
                     .one_step_forecasts(all, seen.size(), context);
    run.margins.resize(count, run.margins.front());
    test.rmse = root_mean_square_error(run.values, truth);
    test.naive_rmse = root_mean_square_error(all.subspan(seen.size() - 1), truth);
    for (const Index season : run.seasons)
        test.seasonal_rmse =
            std::min(test.seasonal_rmse.value_or(INFINITY),
                     root_mean_square_error(all.subspan(seen.size() - season), truth));
    std::size_t covered = 0;
    for (std::size_t i = 0; i < count; ++i)
        covered += std::abs(run.values[i] - truth[i]) <= run.margins[i] ? 1 : 0;
    test.coverage = ratio(covered, count);
    return test;
}

}  // namespace

Forecast forecast(Series series, const ForecastOptions& options, Context& context) {
    require_signal(series.values, series);
    Forecast result{.series = std::move(series)};
    const std::span<const double> all = result.series.values;
    if (options.backtest) result.backtest = backtest(result.series, *options.backtest, context);
    if (options.backtest && !options.horizon) return result;

    const std::vector<Index> seasons = find_seasons(all);
    const std::size_t horizon = options.horizon.value_or(seasons.empty() ? 10 : seasons.front());
    ForecastRun& run = result.future.emplace(prepare(all, horizon, context));
    run.values = Autoregression(run.plan, all, most_rows, context)
                     .paths(all, std::array{static_cast<Index>(all.size())}, horizon, context)
                     .front();
    return result;
}

}  // namespace lexatlas
