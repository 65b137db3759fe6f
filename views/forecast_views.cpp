#include "views/forecast_views.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/csv_row.hpp"
#include "core/names.hpp"
#include "core/statistics.hpp"
#include "views/pages.hpp"

namespace lexatlas {
namespace {

std::vector<const ForecastRun*> runs_of(const Forecast& forecast) {
    std::vector<const ForecastRun*> runs;
    if (forecast.backtest) runs.push_back(&forecast.backtest->run);
    if (forecast.future) runs.push_back(&*forecast.future);
    return runs;
}

struct Row {
    std::size_t place;
    double value;
    double lower;
    double upper;
    std::optional<double> actual;
};

std::vector<Row> rows_of(const Series& series, const ForecastRun& run) {
    // A series that has never been negative is not expected to be.
    const double floor =
        std::ranges::min(std::span(series.values).first(run.first)) >= 0 ? 0 : -INFINITY;
    std::vector<Row> rows;
    for (std::size_t place = run.first; const double value : run.values) {
        const double margin = run.margins[place - run.first];
        rows.push_back({.place = place,
                        .value = value,
                        .lower = std::max(value - margin, std::min(value, floor)),
                        .upper = value + margin,
                        .actual = place < series.values.size() ? std::optional(series.values[place])
                                                               : std::nullopt});
        ++place;
    }
    return rows;
}

Json run_json(const Series& series, const ForecastRun& run) {
    Json::Array points;
    for (const Row& row : rows_of(series, run)) {
        Json::Object point{{"time", series.times.label(row.place)},
                           {"value", row.value},
                           {"lower", row.lower},
                           {"upper", row.upper}};
        if (row.actual) point.emplace_back("actual", row.actual);
        points.emplace_back(std::move(point));
    }
    return points;
}

/// 1, 2 or 5 times a power of ten, which gives about five lines.
double grid_step(double range) {
    const double power = std::pow(10, std::floor(std::log10(range / 4)));
    if (range / power > 20) return 5 * power;
    return range / power > 8 ? 2 * power : power;
}

}  // namespace

std::string forecast_csv(const Forecast& forecast) {
    std::string text =
        fmt::format("time,forecast,lower,upper{}\n", forecast.backtest ? ",actual" : "");
    const auto digits = [](double value) { return fmt::format("{:.10g}", value); };
    for (const ForecastRun* run : runs_of(forecast)) {
        for (const Row& row : rows_of(forecast.series, *run)) {
            CsvRow cells(text);
            cells.text(forecast.series.times.label(row.place))
                .text(digits(row.value))
                .text(digits(row.lower))
                .text(digits(row.upper));
            if (forecast.backtest) cells.text(row.actual ? fmt::format("{}", *row.actual) : "");
            cells.end();
        }
    }
    return text;
}

Json forecast_json(const Forecast& forecast) {
    const ForecastRun& last = *runs_of(forecast).back();
    const LagDesign& design = last.plan.design;
    Json::Object result{{"column", forecast.series.name},
                        {"points", forecast.series.values.size()},
                        {"model", Json::Object{{"lags", design.lags},
                                               {"seasons", last.seasons},
                                               {"form", name_of(design.form)},
                                               {"warp", name_of(design.warp)},
                                               {"C", last.plan.cost},
                                               {"gamma", last.plan.gamma()}}}};
    if (const std::optional<Backtest>& test = forecast.backtest) {
        result.insert(result.end(), {{"rmse", test->rmse},
                                     {"naive_rmse", test->naive_rmse},
                                     {"seasonal_rmse", test->seasonal_rmse},
                                     {"interval_coverage", test->coverage},
                                     {"backtest", run_json(forecast.series, test->run)}});
    }
    if (forecast.future)
        result.emplace_back("forecast", run_json(forecast.series, *forecast.future));
    return result;
}

std::vector<std::string> forecast_summary(const Forecast& forecast) {
    const ForecastRun& last = *runs_of(forecast).back();
    std::vector<std::string> lines{fmt::format(
        "LS-SVM on {} up to {}, C = {:g}, gamma = {:.3g}; {}",
        counted(last.plan.design.lags.size(), "lag"), last.plan.design.lags.back(), last.plan.cost,
        last.plan.gamma(),
        last.seasons.empty() ? "no season"
                             : fmt::format("seasons of {}", fmt::join(last.seasons, " and ")))};
    if (const std::optional<Backtest>& test = forecast.backtest) {
        lines.push_back(
            fmt::format("backtest on {}: RMSE {:.4g}, against {:.4g} for the last value{}; {:.0f}% "
                        "lay within their intervals",
                        counted(test->run.values.size(), "point"), test->rmse, test->naive_rmse,
                        test->seasonal_rmse
                            ? fmt::format(" and {:.4g} for the last season", *test->seasonal_rmse)
                            : "",
                        100 * test->coverage));
    }
    return lines;
}

std::string forecast_plot(const Forecast& forecast) {
    constexpr double left = 80;
    constexpr double right = 930;
    constexpr double top = 70;
    constexpr double bottom = 390;
    const Series& series = forecast.series;
    const std::size_t known = series.values.size();
    const std::size_t ahead = forecast.future ? forecast.future->values.size() : 0;
    const std::size_t first =
        known - std::min(known, std::max<std::size_t>(4 * ahead, ahead > 0 ? 100 : 300));
    auto [low, high] = std::ranges::minmax(std::span(series.values).subspan(first));
    std::vector<std::vector<Row>> shown;
    for (const ForecastRun* run : runs_of(forecast)) {
        std::erase_if(shown.emplace_back(rows_of(series, *run)),
                      [&](const Row& row) { return row.place < first; });
        for (const Row& row : shown.back()) {
            low = std::min(low, row.lower);
            high = std::max(high, row.upper);
        }
    }
    if (high - low <= 1e-9 * std::abs(high)) high = low + std::max(std::abs(low), 1.0);
    const std::size_t span = known + ahead - 1 - first;
    const auto x = [&](std::size_t place) {
        return std::lerp(left, right, ratio(place - first, span));
    };
    const auto y = [&, low = low, high = high](double value) {
        return std::lerp(bottom, top, (value - low) / (high - low));
    };
    const auto point = [&](std::size_t place, double value) {
        return fmt::format("{:.1f},{:.1f} ", x(place), y(value));
    };

    std::string svg = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="1000" height="430" viewBox="0 0 1000 430" font-family="sans-serif" font-size="12" fill="#566271">)"
        "\n<title>{0}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n"
        R"(<text x="20" y="28" font-size="17" font-weight="bold" fill="#16202b">{0}</text>)"
        R"(<text x="20" y="48">Observed in black; <tspan fill="#1f63b5">forecast in blue, with its 95% interval</tspan></text>)"
        "\n",
        escape_markup(series.name));
    const double step = grid_step(high - low);
    for (auto line = std::llround(std::ceil(low / step)); static_cast<double>(line) * step <= high;
         ++line) {
        const double value = static_cast<double>(line) * step;
        svg += fmt::format(
            R"(<path d="M{0} {1:.1f}H{2}" stroke="#e3e6eb"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4:g}</text>)"
            "\n",
            left, y(value), right, left - 8, value);
    }
    for (std::size_t place = first; place <= first + span; place += divide_up(span, 5)) {
        svg += fmt::format(
            R"(<path d="M{0:.1f} {1}v6" stroke="#566271"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)"
            "\n",
            x(place), bottom, bottom + 22, series.times.label(place));
    }
    for (const std::vector<Row>& rows : shown) {
        std::string line = rows.front().actual ? "" : point(known - 1, series.values.back());
        std::string band = line;
        for (const Row& row : rows) {
            line += point(row.place, row.value);
            band += point(row.place, row.upper);
        }
        for (std::size_t i = rows.size(); i-- > 0;) band += point(rows[i].place, rows[i].lower);
        svg += fmt::format(
            R"(<polygon points="{}" fill="#77aadd" opacity="0.35"/><polyline points="{}" fill="none" stroke="#1f63b5" stroke-width="2"/>)"
            "\n",
            band, line);
    }
    std::string observed;
    for (std::size_t place = first; place < known; ++place)
        observed += point(place, series.values[place]);
    return svg +
           fmt::format(R"(<polyline points="{}" fill="none" stroke="#16202b" stroke-width="1.2"/>)"
                       "\n</svg>\n",
                       observed);
}

}  // namespace lexatlas
