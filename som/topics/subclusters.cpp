#include "som/topics/subclusters.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "som/topics/cluster_rule.hpp"
#include "som/topics/linkage.hpp"

namespace lexatlas {
namespace {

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
    std::vector<double> best(units, -INFINITY);
    for (Index group = 0; group < groups; ++group) {
        if (squares[group] <= 0) continue;
        const double scale = 1 / std::sqrt(squares[group]);
        for (std::size_t u = 0; u < units; ++u) {
            if (products[group * units + u] * scale <= best[u]) continue;
            best[u] = products[group * units + u] * scale;
            nearest[u] = group;
        }
    }
    return nearest;
}

/// Spherical k-means on units, weighted by their hits.
std::vector<Index> group_units(std::span<const float> cosines, std::span<const double> hits,
                               std::size_t groups, Random& random) {
    constexpr int most_rounds = 20;
    std::vector<Index> group_of = seeded_groups(cosines, hits, groups, random);
    for (int round = 0; round < most_rounds; ++round) {
        const auto earlier =
            std::exchange(group_of, nearest_groups(cosines, hits, group_of, groups));
        if (earlier == group_of) break;
    }
    return group_of;
}

/// Per unit: its part of a cluster with these hits.
std::vector<Index> divide(const Grid& grid, const SparseMatrix& weights,
                          std::span<const float> scales, std::span<const std::size_t> hits,
                          Random& random) {
    constexpr std::size_t most_units = 120;
    const std::size_t size = std::accumulate(hits.begin(), hits.end(), std::size_t{0});
    const auto count =
        static_cast<std::size_t>(std::clamp(std::cbrt(static_cast<double>(size) / 4), 1.0, 8.0));
    // Documents that stray to other regions are few on any one unit.
    std::vector<Index> busiest = sequence(hits.size());
    const std::size_t fewest = 1 + std::ranges::max(hits) / 20;
    std::erase_if(busiest, [&](Index unit) { return hits[unit] < fewest; });
    random.shuffle(busiest);
    std::ranges::stable_sort(busiest, std::greater{}, [&](Index unit) { return hits[unit]; });
    busiest.resize(std::min(busiest.size(), most_units));
    if (busiest.empty()) return std::vector<Index>(hits.size());

    std::vector<double> own_hits;
    std::vector<float> own_scales;
    for (const Index unit : busiest) {
        own_hits.push_back(static_cast<double>(hits[unit]));
        own_scales.push_back(scales[unit]);
    }
    const std::vector<Index> groups =
        group_units(centred_cosines(select_rows(weights, busiest), own_scales, own_hits), own_hits,
                    count, random);
    std::vector<Index> parts(hits.size(), no_index);
    for (std::size_t i = 0; i < busiest.size(); ++i) parts[busiest[i]] = groups[i];
    grid.fill_gaps(parts);

    std::vector<std::size_t> sizes(count);
    for (std::size_t unit = 0; unit < hits.size(); ++unit) sizes[parts[unit]] += hits[unit];
    const std::vector<Index> ranks = ranks_by_size(sizes);
    for (Index& part : parts) part = ranks[part];
    return parts;
}

}  // namespace

std::vector<std::uint8_t> find_subclusters(const Grid& grid, const SparseCodebook& codebook,
                                           std::span<const std::size_t> hits, std::uint64_t seed) {
    const SparseMatrix weights = transpose(codebook.weights);
    const std::size_t cluster_count = hits.size() / grid.units();
    std::vector<std::uint8_t> parts(cluster_count * grid.units());
    parallel_tasks(cluster_count, [&](std::size_t c) {
        Random random(seed, c);
        std::ranges::copy(divide(grid, weights, codebook.scales,
                                 hits.subspan(c * grid.units(), grid.units()), random),
                          &parts[c * grid.units()]);
    });
    return parts;
}

}  // namespace lexatlas
