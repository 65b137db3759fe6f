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

/// What is gained by moving a dual from one class to another. `rooms` are u - a.
double best_exchange(std::span<const double> slopes, std::span<const double> rooms) {
    std::size_t lowest = std::ranges::max_element(rooms) - rooms.begin();
    for (std::size_t k = 0; k < slopes.size(); ++k) {
        if (rooms[k] > 0 && slopes[k] < slopes[lowest]) lowest = k;
    }
    double highest = -INFINITY;
    for (std::size_t k = 0; k < slopes.size(); ++k) {
        if (k != lowest) highest = std::max(highest, slopes[k]);
    }
    return highest - slopes[lowest];
}

}  // namespace

Hyperplanes descend_jointly(const BiasedRows& rows, std::span<const Index> classes,
                            std::size_t class_count, std::span<const double> costs,
                            const Stopping& stopping) {
    std::vector<double> weights(class_count * rows.width());
    const auto weights_of = [&](std::size_t k) {
        return std::span(weights).subspan(k * rows.width(), rows.width());
    };
    std::vector<Index> examples = sequence(rows.size());
    std::erase_if(examples, [&](Index i) { return costs[i] == 0 || rows.square(i) == 0; });
    // An example's rooms are not negative, and add up to its cost.
    std::vector<double> all_rooms(rows.size() * class_count);
    for (const Index i : examples) all_rooms[i * class_count + classes[i]] = costs[i];

    std::vector<double> slopes(class_count);
    std::vector<double> heights(class_count);
    const std::size_t sweeps = sweep(examples, stopping, [&](Index i) {
        const std::span rooms(&all_rooms[i * class_count], class_count);
        for (std::size_t k = 0; k < class_count; ++k)
            slopes[k] = rows.dot(i, weights_of(k)) - (k == classes[i] ? 1 : 0);
        const double violation = best_exchange(slopes, rooms);
        if (violation <= 0) return violation;

        const auto height = [&](std::size_t k) { return rooms[k] + slopes[k] / rows.square(i); };
        for (std::size_t k = 0; k < class_count; ++k) heights[k] = height(k);
        const double level = water_level(heights, costs[i]);
        for (std::size_t k = 0; k < class_count; ++k) {
            const double room = std::max(height(k) - level, 0.0);
            if (room != rooms[k]) rows.add(i, rooms[k] - room, weights_of(k));
            rooms[k] = room;
        }
        return violation;
    });
    return {.weights = std::move(weights), .iterations = sweeps};
}

}  // namespace lexatlas
