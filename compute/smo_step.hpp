#pragma once

#include "compute/arithmetic.hpp"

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

/// Moves both variables, landing exactly on a bound that stops them, and returns the step t.
/// `curvature` is K_ii + K_jj - 2 K_ij.
LEXATLAS_SHARED double smo_step(SmoVariable& rising, SmoVariable& falling, double slope_difference,
                                double curvature) {
    const double headroom = rising.upper - rising.value;
    const double footroom = falling.value - falling.lower;
    const double ideal = slope_difference / (curvature > 0 ? curvature : double{least_curvature});
    const double step = fmin(ideal, fmin(headroom, footroom));
    rising.value = step == headroom ? rising.upper : rising.value + step;
    falling.value = step == footroom ? falling.lower : falling.value - step;
    return step;
}

}  // namespace lexatlas
