// Crammer and Singer's machine, by the sequential dual method (Keerthi et al. 2008). With
// w_k = sum of a_ik x_i:
//
//     minimise sum of |w_k|^2 / 2 - sum of a_iy   subject to  a_ik <= u_ik,  sum over k of a_ik = 0
//
// where u_ik is cost_i for the example's own class y, and else 0.
#include <cmath>

#include "svm/linear/sweeps.hpp"

namespace lexatlas {
namespace {

/// The level above which `heights` add up to `mass`.
double water_level(std::vector<double>& heights, double mass) {
    std::ranges::sort(heights, std::greater{});
    double sum = heights.front() - mass;
    std::size_t count = 1;
    while (count < heights.size() && sum < static_cast<double>(count) * heights[count])
        sum += heights[count++];
    return sum / static_cast<double>(count);
}

/// One example's dual for one class.
struct ClassDual {
    Index class_number;
    double room;  ///< u - a. An example's rooms are not negative, and add up to its cost.
    double slope = 0;
};

/// Moves to the front the duals that may rise, the cheapest first, and those that it would pay to
/// lower. Returns them, and what the best exchange gains.
std::pair<std::span<ClassDual>, double> contenders(std::span<ClassDual> duals) {
    const auto price = [](const ClassDual& dual) { return dual.room > 0 ? dual.slope : INFINITY; };
    std::swap(duals.front(), *std::ranges::min_element(duals, {}, price));
    const double lowest = duals.front().slope;
    const double highest = std::ranges::max(duals.subspan(1), {}, &ClassDual::slope).slope;
    const auto rest = std::ranges::partition(duals.subspan(1), [&](const ClassDual& dual) {
        return dual.room > 0 || dual.slope >= lowest;
    });
    return {duals.first(duals.size() - rest.size()), highest - lowest};
}

}  // namespace

Hyperplanes descend_jointly(const BiasedRows& rows, std::span<const Index> classes,
                            std::size_t class_count, std::span<const double> costs,
                            const Stopping& stopping) {
    std::vector<double> weights(class_count * rows.width());
    std::vector<Index> examples = sequence(rows.size());
    std::erase_if(examples, [&](Index i) { return costs[i] == 0 || rows.square(i) == 0; });
    std::vector<ClassDual> all_duals;
    all_duals.reserve(rows.size() * class_count);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        for (Index k = 0; k < class_count; ++k)
            all_duals.push_back({.class_number = k, .room = k == classes[i] ? costs[i] : 0});
    }

    // Between whole sweeps, an example looks only at the classes that last contended for it.
    std::vector<std::size_t> contending(rows.size());
    std::vector<double> heights;
    const std::size_t sweeps = sweep(examples, stopping, 0, [&](Index i, bool whole) {
        const std::span seen(&all_duals[i * class_count], whole ? class_count : contending[i]);
        if (seen.size() == 1) return 0.0;
        for (ClassDual& dual : seen) dual.slope = dual.class_number == classes[i] ? -1 : 0;
        rows.walk(i, [&](std::size_t j, double value) {
            for (ClassDual& dual : seen)
                dual.slope += value * weights[j * class_count + dual.class_number];
        });
        const auto [duals, violation] = contenders(seen);
        contending[i] = duals.size();
        if (violation <= 0) return violation;

        const auto height = [&](const ClassDual& dual) {
            return dual.room + dual.slope / rows.square(i);
        };
        heights.resize(duals.size());
        std::ranges::transform(duals, heights.begin(), height);
        const double level = water_level(heights, costs[i]);
        for (ClassDual& dual : duals) {
            const double room = std::max(height(dual) - level, 0.0);
            const double step = std::exchange(dual.room, room) - room;
            if (step == 0) continue;
            rows.walk(i, [&](std::size_t j, double value) {
                weights[j * class_count + dual.class_number] += step * value;
            });
        }
        return violation;
    });
    return {.weights = std::move(weights), .iterations = sweeps};
}

}  // namespace lexatlas
