#include "som/topics/linkage.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "som/topics/cluster_rule.hpp"

namespace lexatlas {
namespace {

struct Join {
    Index kept;
    Index gone;
    float likeness;
};

/// Counts are compared by their roots, so that a few heavy terms do not decide; anything else by
/// its mean. A topic with no documents is like all.
std::vector<float> likenesses(SparseMatrix sums, std::span<const std::size_t> sizes) {
    const bool counts = std::ranges::all_of(sums.values, [](float sum) { return sum >= 0; });
    for (float& sum : sums.values) sum = counts ? std::sqrt(sum) : sum;
    const std::size_t count = sizes.size();
    std::vector<float> scales(count);
    for (std::size_t t = 0; t < count; ++t) {
        const double length =
            counts ? std::sqrt(squared_norm(sums.row(t))) : static_cast<double>(sizes[t]);
        scales[t] = length > 0 ? static_cast<float>(1 / length) : 0;
    }
    std::vector<float> cosines = centred_cosines(sums, scales, std::vector<double>(count, 1));
    for (std::size_t a = 0; a < count; ++a) {
        for (std::size_t b = 0; b < count; ++b) {
            if (sizes[a] == 0 || sizes[b] == 0) cosines[a * count + b] = 1;
        }
    }
    return cosines;
}

/// Until one group is left. A join makes no group nearer to a third than its parts were, so only
/// those that were nearest to a part must look again.
std::vector<Join> all_joins(std::vector<float> likeness, std::span<const std::size_t> sizes) {
    const std::size_t count = sizes.size();
    const auto between = [&](Index a, Index b) -> float& { return likeness[a * count + b]; };
    std::vector<float> weights(count);
    std::ranges::transform(sizes, weights.begin(), [](auto size) { return size > 0 ? 1 : 1e-6F; });
    std::vector<Index> left = sequence(count);
    std::vector<Index> nearest(count);
    const auto look = [&](Index a) {
        nearest[a] =
            std::ranges::max(left, {}, [&](Index b) { return a == b ? -INFINITY : between(a, b); });
    };
    std::ranges::for_each(left, look);
    std::vector<Join> joins;
    while (left.size() > 1) {
        const Index kept =
            std::ranges::max(left, {}, [&](Index a) { return between(a, nearest[a]); });
        const Index gone = nearest[kept];
        joins.push_back({.kept = kept, .gone = gone, .likeness = between(kept, gone)});
        std::erase(left, gone);
        weights[kept] += weights[gone];
        for (const Index other : left) {
            between(kept, other) = between(other, kept) = std::lerp(
                between(kept, other), between(gone, other), weights[gone] / weights[kept]);
        }
        for (const Index other : left) {
            if (nearest[other] == kept || nearest[other] == gone) look(other);
        }
    }
    return joins;
}

}  // namespace

std::vector<float> centred_cosines(const SparseMatrix& rows, std::span<const float> scales,
                                   std::span<const double> weights) {
    const std::size_t count = rows.rows();
    std::vector<float> cosines(count * count);
    parallel_ranges(count, [&](std::size_t first, std::size_t last) {
        std::vector<float> dense(rows.width);
        for (std::size_t a = first; a < last; ++a) {
            const SparseRow own = rows.row(a);
            for (std::size_t i = 0; i < own.size(); ++i)
                dense[own.columns[i]] = own.values[i] * scales[a];
            for (std::size_t b = 0; b <= a; ++b) {
                const SparseRow other = rows.row(b);
                float product = 0;
                for (std::size_t i = 0; i < other.size(); ++i)
                    product += dense[other.columns[i]] * other.values[i];
                cosines[a * count + b] = cosines[b * count + a] = product * scales[b];
            }
            for (const Index column : own.columns) dense[column] = 0;
        }
    });
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    const auto mean_of = [&](const auto* values) {
        return std::inner_product(weights.begin(), weights.end(), values, 0.0) / total;
    };
    std::vector<double> to_mean(count);
    for (std::size_t a = 0; a < count; ++a) to_mean[a] = mean_of(&cosines[a * count]);
    const double mean = mean_of(to_mean.data());
    std::vector<double> lengths(count);
    for (std::size_t a = 0; a < count; ++a)
        lengths[a] = std::sqrt(std::max(cosines[a * count + a] - 2 * to_mean[a] + mean, 1e-12));
    for (std::size_t a = 0; a < count; ++a) {
        for (std::size_t b = 0; b < count; ++b) {
            float& cosine = cosines[a * count + b];
            cosine = static_cast<float>((cosine - to_mean[a] - to_mean[b] + mean) / lengths[a] /
                                        lengths[b]);
        }
    }
    return cosines;
}

std::vector<Index> group_alike(SparseMatrix sums, std::span<const std::size_t> sizes,
                               double about) {
    const std::vector<Join> joins = all_joins(likenesses(std::move(sums), sizes), sizes);
    std::size_t made = 0;
    float worst_step = -INFINITY;
    for (std::size_t j = 1; j < joins.size(); ++j) {
        const auto groups = static_cast<double>(sizes.size() - j);
        const float step = joins[j - 1].likeness - joins[j].likeness;
        if (groups < 0.9 * about || groups > 1.6 * about || step <= worst_step) continue;
        worst_step = step;
        made = j;
    }
    std::vector<Index> groups = sequence(sizes.size());
    for (const Join& join : std::span(joins).first(made))
        std::ranges::replace(groups, join.gone, join.kept);
    // One more than it holds, so that a group with no documents still comes before unused numbers.
    std::vector<std::size_t> totals = group_sizes(groups, sizes);
    for (std::size_t g = 0; g < totals.size(); ++g) totals[g] += groups[g] == g ? 1 : 0;
    const std::vector<Index> ranks = ranks_by_size(totals);
    for (Index& group : groups) group = ranks[group];
    return groups;
}

std::vector<std::size_t> group_sizes(std::span<const Index> groups,
                                     std::span<const std::size_t> sizes) {
    std::vector<std::size_t> totals(std::ranges::max(groups) + 1);
    for (std::size_t i = 0; i < groups.size(); ++i) totals[groups[i]] += sizes[i];
    return totals;
}

}  // namespace lexatlas
