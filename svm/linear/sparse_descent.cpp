// Coordinate descent on the weights (Yuan et al. 2010): a soft-thresholded Newton step for each,
// halved until it gains enough.
#include <cmath>

#include "svm/linear/sweeps.hpp"

namespace lexatlas {
namespace {

/// The losses along one weight.
struct WeightLine {
    SparseRow column;
    std::span<const Goal> goals;
    std::span<double> outputs;

    /// The first and the second.
    [[nodiscard]] std::pair<double, double> derivatives() const {
        double slope = 0;
        double curvature = 1e-12;
        for (std::size_t at = 0; at < column.size(); ++at) {
            const Index i = column.columns[at];
            const double excess = goals[i].excess(outputs[i]);
            const double factor = 2 * goals[i].cost * column.values[at];
            slope += factor * excess;
            curvature += static_cast<double>(excess != 0) * factor * column.values[at];
        }
        return {slope, curvature};
    }

    /// Returns the change in the losses.
    [[nodiscard]] double advance(double step) const {
        double change = 0;
        for (std::size_t at = 0; at < column.size(); ++at) {
            const Index i = column.columns[at];
            const double before = goals[i].squared_loss(outputs[i]);
            outputs[i] += step * column.values[at];
            change += goals[i].squared_loss(outputs[i]) - before;
        }
        return change;
    }
};

}  // namespace

Hyperplanes descend_to_sparse(const SparseMatrix& columns, std::span<const Goal> goals,
                              const Stopping& stopping) {
    std::vector<double> weights(columns.rows());
    std::vector<double> outputs(goals.size());
    // A slope is a sum over the examples, so the worst says little about a weight that is 0.
    const double caution = 1 / static_cast<double>(goals.size());
    const auto visit = [&](Index feature, bool /*whole*/) {
        const WeightLine line{.column = columns.row(feature), .goals = goals, .outputs = outputs};
        const auto [slope, curvature] = line.derivatives();
        const double weight = weights[feature];
        const double violation =
            weight == 0 ? std::abs(slope) - 1 : std::abs(slope + std::copysign(1, weight));
        if (violation <= 0) return violation;

        const double free = weight - slope / curvature;
        double step = free - std::clamp(free, -1 / curvature, 1 / curvature) - weight;
        const auto penalty = [&] { return std::abs(weight + step) - std::abs(weight); };
        double change = line.advance(step);
        for (int trial = 0; trial < 60 && change + penalty() > 0.01 * (slope * step + penalty());
             ++trial) {
            step /= 2;
            change += line.advance(-step);
        }
        weights[feature] += step;
        return violation;
    };
    const std::size_t sweeps = sweep(sequence(weights.size()), stopping, caution, visit);
    return {.weights = std::move(weights), .iterations = sweeps};
}

}  // namespace lexatlas
