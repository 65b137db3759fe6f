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

template <class Number>
struct Bounded {
    Number value;  ///< b
    Number lower;
    Number upper;

    [[nodiscard]] LEXATLAS_SHARED bool can_rise() const { return value < upper; }
    [[nodiscard]] LEXATLAS_SHARED bool can_fall() const { return lower < value; }
};

using SmoVariable = Bounded<double>;

template <class Number>
LEXATLAS_SHARED Bounded<Number> smo_variable(Number value, int sign, Number positive_bound,
                                             Number negative_bound) {
    return sign > 0 ? Bounded<Number>{.value = value, .lower = {}, .upper = positive_bound}
                    : Bounded<Number>{.value = value, .lower = -negative_bound, .upper = {}};
}

/// Moves both variables by `ideal`, the slope difference over the curvature K_ii + K_jj - 2 K_ij,
/// or lands exactly on the bound that stops them. Returns the step t.
template <class Number>
LEXATLAS_SHARED Number smo_step(Bounded<Number>& rising, Bounded<Number>& falling, Number ideal) {
    const Number headroom = rising.upper - rising.value;
    const Number footroom = falling.value - falling.lower;
    const Number room = headroom < footroom ? headroom : footroom;
    const Number step = ideal < room ? ideal : room;
    rising.value = step == headroom ? rising.upper : rising.value + step;
    falling.value = step == footroom ? falling.lower : falling.value - step;
    return step;
}

}  // namespace lexatlas
