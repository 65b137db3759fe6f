#include "svm/forecast/autoregression.hpp"

#include <cmath>
#include <set>

#include "core/random.hpp"
#include "core/statistics.hpp"
#include "svm/lssvm/least_squares.hpp"

namespace lexatlas {
namespace {

/// Runs of the latest points, alone and with the points around each season. None leaves fewer than
/// half the points to learn from.
std::set<std::vector<Index>> lag_sets(std::size_t points, std::span<const Index> seasons) {
    std::set<std::vector<Index>> sets;
    for (const std::size_t run : {2, 6, 13, 26}) {
        const std::vector<Index> latest = sequence(std::min(run, points / 4), 1);
        std::set<Index> lags(latest.begin(), latest.end());
        sets.insert(latest);
        for (const Index season : seasons) {
            if (2 * (std::size_t{season} + 2) > points) break;
            lags.insert({season - 1, season, season + 1, season + 2});
            sets.emplace(lags.begin(), lags.end());
        }
    }
    return sets;
}

}  // namespace

Autoregression::Autoregression(const AutoregressionPlan& plan, std::span<const double> seen,
                               std::size_t most_rows, Context& context)
    : window_(plan.design, seen) {
    LeastSquares problem{.kernel = {.type = KernelType::rbf, .gamma = plan.gamma()}};
    SparseMatrix rows;
    for (std::size_t t = std::max<std::size_t>(plan.design.lags.back(),
                                               seen.size() - std::min(most_rows, seen.size()));
         t < seen.size(); ++t) {
        window_.append_row(seen.first(t), rows);
        problem.targets.push_back(window_.target(seen.first(t), seen[t]));
    }
    problem.ridge.assign(rows.rows(), 1 / plan.cost);
    problem.vectors = host_rows(std::move(rows));
    LeastSquaresFit fit = solve(problem, context);
    machine_ = std::make_shared<KernelExpansion>(
        problem.kernel, problem.vectors, std::move(fit.coefficients), std::move(fit.biases));
}

std::vector<double> Autoregression::next(std::span<const std::span<const double>> pasts,
                                         Context& context) const {
    SparseMatrix rows;
    for (const std::span<const double> past : pasts) window_.append_row(past, rows);
    std::vector<double> values(pasts.size());
    const auto record = [&](std::size_t i, std::span<const double> outputs) {
        values[i] = window_.value(pasts[i], outputs.front());
    };
    machine_->score({.sparse = host_rows(std::move(rows))}, record, context);
    return values;
}

std::vector<double> Autoregression::one_step_forecasts(std::span<const double> series,
                                                       std::size_t first, Context& context) const {
    std::vector<std::span<const double>> pasts;
    for (std::size_t t = first; t < series.size(); ++t) pasts.push_back(series.first(t));
    return next(pasts, context);
}

std::vector<std::vector<double>> Autoregression::paths(std::span<const double> series,
                                                       std::span<const Index> origins,
                                                       std::size_t horizon,
                                                       Context& context) const {
    const std::size_t memory = window_.design().lags.back();
    std::vector<std::vector<double>> paths;
    for (const Index origin : origins)
        paths.emplace_back(series.data() + origin - memory, series.data() + origin);
    for (std::size_t step = 0; step < horizon; ++step) {
        const std::vector<double> values =
            next(std::vector<std::span<const double>>(paths.begin(), paths.end()), context);
        for (std::size_t p = 0; p < paths.size(); ++p) paths[p].push_back(values[p]);
    }
    for (std::vector<double>& path : paths)
        path.erase(path.begin(), path.end() - static_cast<std::ptrdiff_t>(horizon));
    return paths;
}

AutoregressionPlan choose_plan(std::span<const double> series, std::size_t first,
                               std::span<const Index> seasons, Context& context) {
    constexpr std::size_t trial_rows = 1500;
    AutoregressionPlan best;
    double least = INFINITY;
    double hurdle = 1;
    const auto offer = [&](const AutoregressionPlan& plan) {
        const Autoregression model(plan, series.first(first), trial_rows, context);
        const double error = root_mean_square_error(
            model.one_step_forecasts(series, first, context), series.subspan(first));
        if (!best.design.lags.empty() && !(error < hurdle * least)) return;
        least = error;
        best = plan;
    };
    // Counts and amounts swing more when they are high, and the root is halfway to the logarithm.
    const double lowest = std::ranges::min(series);
    const Warp first_warp = lowest >= 0 ? Warp::root : Warp::none;
    for (const std::vector<Index>& lags : lag_sets(first, seasons)) {
        for (const LagForm form : {LagForm::change, LagForm::relative}) {
            offer({.design = {.lags = lags, .form = form, .warp = first_warp},
                   .cost = 16,
                   .width = 0.06});
            offer({.design = {.lags = lags, .form = form, .warp = first_warp},
                   .cost = 64,
                   .width = 0.5});
        }
    }
    // Each further choice is one more chance to fit the held-out points' noise, so it must gain
    // clearly.
    hurdle = 0.98;
    for (const double step : {4, 4, 2}) {
        const LagDesign design = best.design;
        for (const Warp warp : {Warp::none, Warp::root, Warp::log}) {
            if (warp != design.warp &&
                (warp == Warp::none || lowest > 0 || (warp == Warp::root && lowest == 0)))
                offer({.design = {.lags = design.lags, .form = design.form, .warp = warp},
                       .cost = best.cost,
                       .width = best.width});
        }
        if (design.form == LagForm::change)
            offer(
                {.design = {.lags = design.lags, .form = LagForm::level, .warp = best.design.warp},
                 .cost = best.cost,
                 .width = best.width});
        const AutoregressionPlan centre = best;
        for (const auto& [cost, width] :
             {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}, {1, -1}, {-1, 1}})
            offer({.design = centre.design,
                   .cost = centre.cost * std::pow(step, cost),
                   .width = centre.width * std::pow(step, width)});
    }
    return best;
}

double root_mean_square_error(std::span<const double> forecasts, std::span<const double> truth) {
    double squares = 0;
    for (std::size_t i = 0; i < truth.size(); ++i) squares += std::pow(forecasts[i] - truth[i], 2);
    return std::sqrt(ratio(squares, truth.size()));
}

}  // namespace lexatlas
