#pragma once

#include "features/columns/lags.hpp"
#include "svm/kernel/kernel_expansion.hpp"

namespace lexatlas {

struct AutoregressionPlan {
    LagDesign design{};
    double cost = 100;
    double width = 0.25;  ///< Gamma times the number of lags.

    [[nodiscard]] double gamma() const { return width / static_cast<double>(design.lags.size()); }
};

/// An LS-SVM with an RBF kernel that tells a series' next point from its earlier ones.
class Autoregression {
public:
    /// On the latest `most_rows` windows of `seen`, which must be longer than the longest lag.
    Autoregression(const AutoregressionPlan& plan, std::span<const double> seen,
                   std::size_t most_rows, Context& context);

    /// The point that follows each of these pasts.
    [[nodiscard]] std::vector<double> next(std::span<const std::span<const double>> pasts,
                                           Context& context) const;
    /// For each point from `first` on: its forecast from the true points before it.
    [[nodiscard]] std::vector<double> one_step_forecasts(std::span<const double> series,
                                                         std::size_t first, Context& context) const;
    /// For each origin: the `horizon` points from there on, each fed back for the next.
    [[nodiscard]] std::vector<std::vector<double>> paths(std::span<const double> series,
                                                         std::span<const Index> origins,
                                                         std::size_t horizon,
                                                         Context& context) const;

private:
    LagWindow window_;
    std::shared_ptr<const KernelExpansion> machine_;
};

/// The plan whose one-step forecasts of the points from `first` on are best, when it has seen only
/// earlier ones. It searches the lags and form first, and then one thing at a time.
AutoregressionPlan choose_plan(std::span<const double> series, std::size_t first,
                               std::span<const Index> seasons, Context& context);

double root_mean_square_error(std::span<const double> forecasts, std::span<const double> truth);

}  // namespace lexatlas
