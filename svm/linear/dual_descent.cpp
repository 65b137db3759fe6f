// Dual coordinate descent (Hsieh et al. 2008; Ho and Lin 2012). With w = sum of b_i x_i:
//
//     minimise |w|^2 / 2 + sum of (d_i b_i^2 / 2 - b_i edge_i)   subject to  |b_i| <= u_i
//
// where edge_i is the goal's lower end if b_i > 0, and else its upper. For a squared loss
// d_i = 1 / (2 cost_i) and u_i is infinite; for a plain one d_i = 0 and u_i = cost_i.
#include <cmath>

#include "svm/linear/sweeps.hpp"

namespace lexatlas {

Hyperplanes descend_in_dual(const BiasedRows& rows, std::span<const Goal> goals, bool squared,
                            const Stopping& stopping) {
    std::vector<double> weights(rows.width());
    std::vector<double> duals(rows.size());
    std::vector<Index> examples = sequence(rows.size());
    std::erase_if(examples, [&](Index i) { return goals[i].cost == 0; });
    const std::size_t sweeps = sweep(examples, stopping, 1, [&](Index i, bool /*whole*/) {
        const auto [lower, upper, cost] = goals[i];
        const double damping = squared ? 0.5 / cost : 0;
        const double bound = squared ? INFINITY : cost;
        const double dual = duals[i];
        const double output = rows.dot(i, weights) + damping * dual;
        // What is gained by raising b_i, and by lowering it.
        const double rise = (dual < 0 ? upper : lower) - output;
        const double fall = output - (dual > 0 ? lower : upper);
        const double violation =
            std::max(dual < bound ? rise : -INFINITY, dual > -bound ? fall : -INFINITY);
        if (violation <= 0) return violation;

        const double curvature = rows.square(i) + damping;
        const double positive = dual + (lower - output) / curvature;
        const double negative = dual + (upper - output) / curvature;
        duals[i] = std::clamp(std::max(0.0, positive) + std::min(0.0, negative), -bound, bound);
        rows.add(i, duals[i] - dual, weights);
        return violation;
    });
    return {.weights = std::move(weights), .iterations = sweeps};
}

}  // namespace lexatlas
