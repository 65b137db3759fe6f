#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "compute/ops/linear_ops.hpp"

// The host's part of a GPU's linear solver: preconditioned nonlinear conjugate gradients on the
// primal. With slack z_i = 1 - y_i w . x_i and cost c_i, a column's gradient is g = w - X' y a, for
//
//     a_i = max(2 c_i z_i, 0)                  with the squared hinge,
//     a_i = clamp(b_i + 2 c_i z_i, 0, c_i)     with the hinge,
//
// whose corner an augmented Lagrangian smooths: the anchor b moves to a from time to time. The
// duality gap at a is |g|^2 / 2, plus the sum of loss_i - a_i z_i for the hinge.

namespace lexatlas {

/// What the kernels are told of a column. opencl/kernels/linear.cl has the same layout.
struct ColumnControl {
    float cost = 0;
    Index positive_class = 0;
    float distance = 0;  ///< Along the direction.
    float momentum = 0;  ///< How much of the last direction the next one keeps.
    Index reanchor = 0;
};

/// Padded to `width` by columns of no cost.
inline std::vector<ColumnControl> controls_for(std::span<const LinearColumn> columns,
                                               std::size_t width) {
    std::vector<ColumnControl> controls(width);
    for (std::size_t k = 0; k < columns.size(); ++k)
        controls[k] = {.cost = columns[k].cost, .positive_class = columns[k].positive_class};
    return controls;
}

/// What the host remembers of a column.
struct Descent {
    double objective = 0;
    double gap = 0;  ///< Over the objective.
    double last_norm = INFINITY;
    bool searching = false;
    /// The line's minimum lies between these.
    double low = 0;
    double high = 0;

    /// Judges the point, and plans the next turn.
    void review(const auto& by_rows, const auto& by_features, double tolerance,
                ColumnControl& control) {
        const double corner_gap = by_rows[1];
        const auto [weight_square, gradient_square, norm, overlap] = by_features;
        objective = weight_square / 2 + by_rows[0];
        gap = objective == 0 ? 0 : (gradient_square / 2 + corner_gap) / objective;
        searching = gap > tolerance;
        low = -INFINITY;
        high = INFINITY;
        control.distance = 0;
        // Polak and Ribiere's momentum, which starts afresh with each new anchor.
        control.momentum = static_cast<float>(std::max((norm - overlap) / last_norm, 0.0));
        control.reanchor = searching && gradient_square < corner_gap ? 1 : 0;
        last_norm = control.reanchor != 0 || norm == 0 ? INFINITY : norm;
    }

    /// One step of Newton's method along the line, which is piecewise quadratic.
    void approach(const auto& line, const auto& loss, ColumnControl& control) {
        if (!searching) return;
        const double here = control.distance;
        const double slope = line[0] + here * line[1] + loss[0];
        (slope < 0 ? low : high) = here;
        const double newton = slope == 0 ? here : here - slope / (line[1] + loss[1]);
        const double next = newton < low || newton > high ? (low + high) / 2 : newton;
        control.distance = static_cast<float>(next);
        searching = std::abs(next - here) > 0.03 * std::abs(next);
    }
};

/// Solves the first `count` columns of a block, and appends their objectives and gaps to `fit`. The
/// block's passes follow the `controls` as they then stand, and return these sums per column:
///
///     move_rows()      goes the distance       the loss, and the hinge's part of the gap
///     move_weights()   does so too, finds g    |w|^2, |g|^2, and Pg times g and times the last g
///     turn()           finds the direction d   w . d and |d|^2
///     probe_line()     changes nothing         the loss's two derivatives at the distance
///
/// Most features are rare, and their curvature is that of |w|^2 / 2 alone. The preconditioner P, a
/// small part of the Hessian's diagonal, tames the common ones without spreading those (Hsia,
/// Chiang and Lin 2018).
void descend(auto& block, std::span<ColumnControl> controls, std::size_t count,
             const LinearTask& task, LinearFit& fit) {
    constexpr int most_probes = 12;
    std::vector<Descent> descents(count);
    const auto searching = [&] { return std::ranges::any_of(descents, &Descent::searching); };
    for (std::size_t iteration = 0;; ++iteration) {
        const auto by_rows = block.move_rows();
        const auto by_features = block.move_weights();
        for (std::size_t k = 0; k < count; ++k)
            descents[k].review(by_rows[k], by_features[k], task.tolerance, controls[k]);
        if (iteration == task.max_iterations || !searching()) break;

        const auto lines = block.turn();
        for (int probe = 0; probe < most_probes && searching(); ++probe) {
            const auto losses = block.probe_line();
            for (std::size_t k = 0; k < count; ++k)
                descents[k].approach(lines[k], losses[k], controls[k]);
        }
    }
    for (const Descent& descent : descents) {
        fit.objectives.push_back(descent.objective);
        fit.gaps.push_back(descent.gap);
    }
}

}  // namespace lexatlas
