#pragma once

#include "compute/ops/arithmetic.hpp"

// The step of SMO, for host and device code.
//
// Solvers work with b_i = y_i a_i, which lies in [0, C+] or [-C-, 0], and with the slope
// v_i = -y_i (Qa + p)_i. A step moves b_i up and b_j down by the same amount t, and then
// v -= t (K_i - K_j). The point is optimal when no variable that can rise has a larger slope than
// one that can fall.

namespace lexatlas {

/// Stands in for a curvature that is not positive.
inline constexpr float least_curvature = 1e-12F;

struct SmoVariable {
    double value;  ///< b
    double lower;
    double upper;

    [[nodiscard]] LEXATLAS_SHARED bool can_rise() const { return value < upper; }
    [[nodiscard]] LEXATLAS_SHARED bool can_fall() const { return value > lower; }
};

LEXATLAS_SHARED SmoVariable smo_variable(double value, int sign, double positive_bound,
                                         double negative_bound) {
    return sign > 0 ? SmoVariable{.value = value, .lower = 0, .upper = positive_bound}
                    : SmoVariable{.value = value, .lower = -negative_bound, .upper = 0};
}

/// Moves both variables by `ideal`, the slope difference over the curvature K_ii + K_jj - 2 K_ij,
/// or lands exactly on the bound that stops them. Returns the step t.
LEXATLAS_SHARED double smo_step(SmoVariable& rising, SmoVariable& falling, double ideal) {
    const double headroom = rising.upper - rising.value;
    const double footroom = falling.value - falling.lower;
    const double room = headroom < footroom ? headroom : footroom;
    const double step = ideal < room ? ideal : room;
    rising.value = step == headroom ? rising.upper : rising.value + step;
    falling.value = step == footroom ? falling.lower : falling.value - step;
    return step;
}

}  // namespace lexatlas
