#include <algorithm>
#include <cmath>
#include <utility>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "som/clusters.hpp"

namespace lexatlas {
namespace {

/// Units x units. With these, k-means needs no centroids: that of a group is its weighted sum.
std::vector<float> unit_cosines(const SparseCodebook& codebook) {
    const std::size_t units = codebook.scales.size();
    std::vector<float> cosines(units * units);
    for (std::size_t term = 0; term < codebook.weights.rows(); ++term) {
        const SparseRow row = codebook.weights.row(term);
        for (std::size_t i = 0; i < row.size(); ++i) {
            float* const line = &cosines[row.columns[i] * units];
            for (std::size_t j = 0; j <= i; ++j)
                line[row.columns[j]] += row.values[i] * row.values[j];
        }
    }
    for (std::size_t a = 0; a < units; ++a) {
        for (std::size_t b = 0; b <= a; ++b) {
            cosines[b * units + a] = cosines[a * units + b] *=
                codebook.scales[a] * codebook.scales[b];
        }
    }
    return cosines;
}

/// Each next seed is drawn by its hits and its distance from the earlier ones (k-means++).
std::vector<Index> seeded_groups(std::span<const float> cosines, std::span<const double> hits,
                                 std::size_t groups, Random& random) {
    const std::size_t units = hits.size();
    std::vector<Index> group_of(units, 0);
    std::vector<double> nearest(units, -1);
    std::vector<double> odds(units);
    for (Index group = 0; group < groups; ++group) {
        double total = 0;
        for (std::size_t u = 0; u < units; ++u)
            odds[u] = total += hits[u] * std::max(1 - nearest[u], 0.0);
        const std::size_t drawn =
            std::ranges::upper_bound(odds, total * random.uniform()) - odds.begin();
        const std::size_t seed = std::min(drawn, units - 1);
        for (std::size_t u = 0; u < units; ++u) {
            if (cosines[seed * units + u] <= nearest[u]) continue;
            nearest[u] = cosines[seed * units + u];
            group_of[u] = group;
        }
    }
    return group_of;
}

std::vector<Index> nearest_groups(std::span<const float> cosines, std::span<const double> hits,
                                  std::span<const Index> group_of, std::size_t groups) {
    const std::size_t units = hits.size();
    std::vector<double> products(groups * units);
    for (std::size_t member = 0; member < units; ++member) {
        for (std::size_t u = 0; u < units; ++u) {
            products[group_of[member] * units + u] += hits[member] * cosines[member * units + u];
        }
    }
    std::vector<double> squares(groups);
    for (std::size_t u = 0; u < units; ++u)
        squares[group_of[u]] += hits[u] * products[group_of[u] * units + u];

    std::vector<Index> nearest(units, 0);
    std::vector<double> best(units, 0);
    for (Index group = 0; group < groups; ++group) {
        const double scale = squares[group] > 0 ? 1 / std::sqrt(squares[group]) : 0;
        for (std::size_t u = 0; u < units; ++u) {
            if (products[group * units + u] * scale <= best[u]) continue;
            best[u] = products[group * units + u] * scale;
            nearest[u] = group;
        }
    }
    return nearest;
}

}  // namespace

std::vector<std::vector<Index>> group_units(const TrainedMap& map, std::size_t groups,
                                            std::size_t tries, std::uint64_t seed) {
    constexpr int most_rounds = 20;
    const std::vector<float> cosines = unit_cosines(*map.codebook);
    std::vector<double> hits(map.codebook->scales.size());
    for (const Index unit : map.matches.best) {
        if (unit != no_index) ++hits[unit];
    }
    std::vector<std::vector<Index>> results(tries);
    parallel_for(tries, [&](std::size_t attempt) {
        Random random(seed, attempt);
        std::vector<Index> group_of = seeded_groups(cosines, hits, groups, random);
        for (int round = 0; round < most_rounds; ++round) {
            const auto earlier =
                std::exchange(group_of, nearest_groups(cosines, hits, group_of, groups));
            if (earlier == group_of) break;
        }
        for (const Index unit : map.matches.best) {
            results[attempt].push_back(unit == no_index ? no_index : group_of[unit]);
        }
    });
    return results;
}

}  // namespace lexatlas
