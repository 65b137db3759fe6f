#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace lexatlas {

/// The value that this share of them lie below; 0 if there is none.
template <class T>
T quantile(std::vector<T> values, double share) {
    if (values.empty()) return 0;
    const auto place =
        values.begin() +
        std::min(static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size())),
                 std::ssize(values) - 1);
    std::ranges::nth_element(values, place);
    return *place;
}

template <class T>
T median(std::vector<T> values) {
    return quantile(std::move(values), 0.5);
}

inline double x_log_x(double x) {
    return x > 0 ? x * std::log(x) : 0;
}

/// 0 where the whole is.
template <class Part, class Whole>
double ratio(Part part, Whole whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

}  // namespace lexatlas
