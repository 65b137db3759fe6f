#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/buffer.hpp"

// A GPU's method for linear SVMs: preconditioned nonlinear conjugate gradients on the primal. With
// slack z_i = 1 - y_i w . x_i and cost c_i, a column's gradient is g = w - X' y a, for
//
//     a_i = max(2 c_i z_i, 0)                  with the squared hinge,
//     a_i = clamp(b_i + 2 c_i z_i, 0, c_i)     with the hinge,
//
// whose corner an augmented Lagrangian smooths: the anchor b moves to a from time to time. The
// duality gap at a is |g|^2 / 2, plus the sum of loss_i - a_i z_i for the hinge.
//
// Most terms are rare, and their curvature is that of |w|^2 / 2 alone. The preconditioner P, the
// inverse of I + 0.04 C X'X, tames the common ones without spreading those (Hsia, Chiang and Lin
// 2018). Of sparse features it takes only the diagonal.

namespace lexatlas::gpu {

/// opencl/kernels/linear.cl has it too.
inline constexpr float tamed_share = 0.04F;

/// What a pass adds up over one column.
using ColumnSums = std::array<double, 4>;

/// What the kernels are told of a column. opencl/kernels/linear.cl has the same layout.
struct ColumnControl {
    float cost = 0;
    Index positive_class = 0;
    float distance = 0;  ///< Along the direction.
    float momentum = 0;  ///< How much of the last direction the next one keeps.
    float bias = 0;      ///< The direction's.
    Index reanchor = 0;
};

/// What the host remembers of a column.
struct Descent {
    double objective = 0;
    double gap = 0;  ///< Over the objective.
    double last_norm = INFINITY;
    double marked_objective = INFINITY;
    bool searching = false;
    /// The line's minimum lies between these.
    double low = 0;
    double high = 0;

    /// Judges the point, and plans the next turn.
    void review(const ColumnSums& by_rows, const ColumnSums& by_features, double tolerance,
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
    void approach(const ColumnSums& line, const ColumnSums& loss, ColumnControl& control) {
        if (!searching) return;
        const double here = control.distance;
        const double slope = line[0] + here * line[1] + loss[0];
        (slope < 0 ? low : high) = here;
        const double newton = slope == 0 ? here : here - slope / (line[1] + loss[1]);
        const double next = newton < low || newton > high ? (low + high) / 2 : newton;
        control.distance = static_cast<float>(next);
        searching = std::abs(next - here) > 0.03 * std::abs(next);
    }

    /// Whether it is still searching, and has come nearer since this was last asked.
    bool has_gained() {
        return std::exchange(marked_objective, objective) > 1.0001 * objective && searching;
    }
};

}  // namespace lexatlas::gpu
