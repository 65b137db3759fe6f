#pragma once

#include <cmath>

#include "core/statistics.hpp"

// Whether counts differ by more than chance. A surprise of s has a chance of at most about e^-s
// (Chernoff 1952), which unlike the normal approximation also holds for small counts.

namespace lexatlas {

/// So many documents of one kind, among a total.
struct Share {
    double count = 0;
    double total = 0;

    [[nodiscard]] double value() const { return ratio(count, total); }
    Share operator+(Share other) const {
        return {.count = count + other.count, .total = total + other.total};
    }
    Share operator-(Share other) const {
        return {.count = count - other.count, .total = total - other.total};
    }
};

/// Half the G statistic, if `seen` were drawn with `other`. It is negative for a smaller share.
inline double surprise(Share seen, Share other) {
    const auto likelihood = [](Share share) {
        return x_log_x(share.count) + x_log_x(share.total - share.count) - x_log_x(share.total);
    };
    const double size = likelihood(seen) + likelihood(other) - likelihood(seen + other);
    return std::copysign(std::max(size, 0.0), seen.value() - other.value());
}

/// What the largest of so many surprises reaches by chance once in fifty times, or less often.
inline double beyond_chance(std::size_t tests) {
    return std::log(50 * static_cast<double>(tests));
}

}  // namespace lexatlas
