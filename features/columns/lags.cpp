#include "features/columns/lags.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/statistics.hpp"

namespace lexatlas {
namespace {

/// Of the latest points, without their trend.
std::vector<double> autocorrelations(std::span<const double> series) {
    series = series.last(std::min<std::size_t>(series.size(), 20'000));
    const auto size = static_cast<double>(series.size());
    const double mean = std::accumulate(series.begin(), series.end(), 0.0) / size;
    double slope = 0;
    for (double time = (1 - size) / 2; const double value : series)
        slope += 12 * time++ * (value - mean) / (size * (size * size - 1));
    std::vector<double> rest;
    for (double time = (1 - size) / 2; const double value : series)
        rest.push_back(value - mean - slope * time++);
    std::vector<double> correlations(series.size() / 3);
    const double total = std::inner_product(rest.begin(), rest.end(), rest.begin(), 0.0);
    parallel_for(correlations.size(), [&](std::size_t lag) {
        const double sum =
            std::inner_product(rest.data() + lag, rest.data() + rest.size(), rest.data(), 0.0);
        correlations[lag] = ratio(sum, total) * size / (size - static_cast<double>(lag));
    });
    return correlations;
}

}  // namespace

// The first season is the first hill of the autocorrelation after a valley. The second is the
// multiple of it, if any, whose hill stands clearly above those beside it.
std::vector<Index> find_seasons(std::span<const double> series) {
    std::vector<double> correlations = autocorrelations(series);
    const auto peak_near = [&](std::size_t lag, std::size_t reach) -> Index {
        const double* const all = correlations.data();
        return std::max_element(all + lag - reach,
                                all + std::min(lag + reach + 1, correlations.size())) -
               all;
    };
    std::vector<Index> seasons;
    double valley = 1;
    for (Index lag = 2; lag + 1 < correlations.size() && seasons.empty(); ++lag) {
        valley = std::min(valley, correlations[lag - 1]);
        if (correlations[lag] > std::max(valley + 0.2, 0.2) &&
            peak_near(lag, std::max(lag / 4, 1U)) == lag)
            seasons.push_back(lag);
    }
    if (seasons.empty()) return seasons;
    const std::size_t season = seasons.front();
    const auto height = [&](std::size_t times) {
        return correlations[peak_near(times * season, season / 8)];
    };
    for (std::size_t times = 3; times <= 12 && (times + 1) * season < correlations.size();
         ++times) {
        if (height(times) < std::max(height(times - 1), height(times + 1)) + 0.03 ||
            height(times) < height(1) - 0.05)
            continue;
        seasons.push_back(peak_near(times * season, season / 8));
        break;
    }
    // A hill is broad and leans with any slow swing. That of the changes is sharp.
    std::vector<double> changes(series.size());
    std::adjacent_difference(series.begin(), series.end(), changes.begin());
    changes.front() = 0;
    correlations = autocorrelations(changes);
    for (Index& length : seasons) {
        const Index sharper = peak_near(length, length / 20);
        if (correlations[sharper] > 0.2) length = sharper;
    }
    return seasons;
}

LagWindow::LagWindow(LagDesign design, std::span<const double> seen)
    : design_(std::move(design)), floor_(std::ranges::min(seen) / 2) {
    double sum = 0;
    for (const double value : seen) sum += scaled(value);
    centre_ = ratio(sum, seen.size());
    double squares = 0;
    for (const double value : seen) squares += scaled(value) * scaled(value);
    if (squares > 0) spread_ = std::sqrt(ratio(squares, seen.size()));
}

double LagWindow::scaled(double value) const {
    if (design_.warp == Warp::root) value = std::sqrt(std::max(value, 0.0));
    if (design_.warp == Warp::log) value = std::log(std::max(value, floor_));
    return (value - centre_) / spread_;
}

void LagWindow::append_row(std::span<const double> past, SparseMatrix& rows) const {
    const double origin = design_.form == LagForm::relative ? scaled(past.back()) : 0;
    for (Index column = 0; const Index lag : design_.lags)
        rows.push(column++, static_cast<float>(scaled(past[past.size() - lag]) - origin));
    rows.end_row();
    rows.width = design_.lags.size();
}

double LagWindow::target(std::span<const double> past, double next) const {
    return scaled(next) - (design_.form == LagForm::level ? 0 : scaled(past.back()));
}

double LagWindow::value(std::span<const double> past, double target) const {
    const double warped =
        centre_ + spread_ * (target + (design_.form == LagForm::level ? 0 : scaled(past.back())));
    if (design_.warp == Warp::root) return std::pow(std::max(warped, 0.0), 2);
    return design_.warp == Warp::log ? std::exp(warped) : warped;
}

}  // namespace lexatlas
