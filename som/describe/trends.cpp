#include "som/describe/trends.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace lexatlas {
namespace {

Episode episode_of(Index first, Share within, Share all) {
    return {.first = first,
            .within = within,
            .outside = all - within,
            .surprise = surprise(within, all - within)};
}

/// Sets the ranks, and sorts by them. `tests` is how many episodes each was the best of.
void rank_by(Episode Trend::* kind, std::size_t tests, double least_factor,
             std::vector<Trend>& trends) {
    std::ranges::sort(trends, {}, [&](const Trend& trend) {
        return std::tuple(-(trend.*kind).surprise, trend.cluster, trend.leaf);
    });
    for (std::size_t rank = 0; Trend& trend : trends) {
        Episode& episode = trend.*kind;
        const auto [low, high] = std::minmax({episode.within.value(), episode.outside.value()});
        episode.rank = ++rank;
        episode.stands_out = std::abs(episode.surprise) > beyond_chance(tests * trends.size()) &&
                             high > least_factor * low;
    }
}

}  // namespace

std::vector<double> period_totals(std::span<const Trend> trends) {
    std::vector<double> totals(trends.empty() ? 0 : trends.front().sizes.size());
    for (const Trend& trend : trends)
        std::ranges::transform(totals, trend.sizes, totals.begin(), std::plus{});
    return totals;
}

std::vector<const Trend*> largest_first(std::span<const Trend> trends) {
    std::vector<const Trend*> order;
    order.reserve(trends.size());
    for (const Trend& trend : trends) order.push_back(&trend);
    std::ranges::sort(order, {}, [](const Trend* trend) {
        return std::tuple(-(trend->growth.within + trend->growth.outside).count, trend->cluster,
                          trend->leaf);
    });
    return order;
}

void find_episodes(std::vector<Trend>& trends) {
    const std::vector<double> totals = period_totals(trends);
    const std::size_t periods = totals.size();
    for (Trend& trend : trends) {
        const Share all{.count = std::accumulate(trend.sizes.begin(), trend.sizes.end(), 0.0),
                        .total = std::accumulate(totals.begin(), totals.end(), 0.0)};
        Share since;
        for (Index period = periods; period-- > 0;) {
            const Share own{.count = static_cast<double>(trend.sizes[period]),
                            .total = totals[period]};
            since = since + own;
            const Episode burst = episode_of(period, own, all);
            const Episode growth = episode_of(period, since, all);
            const bool is_last = period + 1 == periods;
            if (is_last || burst.surprise > trend.burst.surprise) trend.burst = burst;
            if (is_last || (2 * std::size_t{period} >= periods &&
                            std::abs(growth.surprise) > std::abs(trend.growth.surprise)))
                trend.growth = growth;
        }
        trend.burst.surprise = std::max(trend.burst.surprise, 0.0);
    }
    rank_by(&Trend::burst, periods, 1.5, trends);
    rank_by(&Trend::growth, periods, 1.2, trends);
}

std::vector<Finding> findings_of(std::span<const Trend> trends) {
    std::vector<Finding> findings;
    for (const Trend& trend : trends) {
        if (trend.growth.stands_out)
            findings.push_back(
                {.kind = trend.direction(), .trend = &trend, .episode = &trend.growth});
        if (trend.burst.stands_out &&
            (trend.direction() != "rising" || trend.burst.first < trend.growth.first))
            findings.push_back({.kind = "burst", .trend = &trend, .episode = &trend.burst});
    }
    std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
        return std::tuple(finding.kind == "falling", finding.kind == "burst",
                          -std::abs(finding.episode->surprise));
    });
    return findings;
}

}  // namespace lexatlas
