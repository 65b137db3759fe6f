#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/statistics.hpp"
#include "som/topics/clustering.hpp"
#include "som/topics/natural_topics.hpp"
#include "som/topics/weighing.hpp"

namespace lexatlas {
namespace {

constexpr Cooling from_random{.hot = 0.18, .cold = 0.06, .noisy_sweeps = 10};
constexpr Cooling from_clusters{.hot = 0.3, .cold = 0.08, .noisy_sweeps = 6};
constexpr Cooling from_consensus{.hot = 0.45, .cold = 0.08, .noisy_sweeps = 8};
constexpr std::size_t reweighings = 3;

std::size_t affordable_annealings(const DeviceRows::Shape& vectors, std::size_t clusters) {
    constexpr double seconds_per_sweep_of_all = 0.12;
    const auto by_time = static_cast<std::size_t>(
        std::clamp(seconds_per_sweep_of_all / topics_sweep_seconds(vectors, clusters), 2.0, 24.0));
    return std::min(most_partitions(vectors, clusters), by_time);
}

Partition best_of_starts(const Rows& vectors, const ClusterPlan& plan, Random& random,
                         Device& device) {
    const std::size_t starts = affordable_annealings(vectors->shape(), plan.clusters);
    const auto partitions = device.maps().make_partitions(
        vectors, plan.clusters,
        random_starts(starts, vectors->shape().rows, plan.clusters, random));
    Partition best{.clusters = plan.clusters,
                   .members = partitions->clusters(
                       anneal(*partitions, starts, plan.clusters, from_random, random))};
    if (plan.free_count)
        best.clusters = join_alike(vectors->host(), best.clusters, true, best.members);
    return best;
}

/// The prior may leave a cluster with no documents. One column always stays.
SparseMatrix without_empty_columns(SparseMatrix sums) {
    std::vector<Index> numbers;
    Index kept = 0;
    for (const double mass : column_totals(sums)) numbers.push_back(mass > 0 ? kept++ : no_index);
    for (Index& column : sums.columns) column = numbers[column];
    sums.width = std::max<Index>(kept, 1);
    return sums;
}

}  // namespace

// Many small clusters seem to give more than they do.
float size_prior(const SparseMatrix& sums) {
    double joint = 0;
    double of_terms = 0;
    for (std::size_t term = 0; term < sums.rows(); ++term) {
        double total = 0;
        for (const float sum : sums.row(term).values) {
            joint += x_log_x(sum);
            total += sum;
        }
        of_terms += x_log_x(total);
    }
    const std::vector<double> masses = column_totals(sums);
    double entropy = x_log_x(std::accumulate(masses.begin(), masses.end(), 0.0));
    for (const double mass : masses) entropy -= x_log_x(mass);
    if (entropy <= 0) return 0;
    const double most = std::clamp(ratio(18, sums.width), 0.3, 0.4);
    return static_cast<float>(std::clamp(0.8 * (1 + (joint - of_terms) / entropy), 0.0, most));
}

FoundClusters find_topics(const Rows& vectors, const ClusterPlan& plan, Device& device) {
    Random random(plan.seed);
    const bool natural = plan.is_natural(vectors->shape().rows);
    Partition found = natural ? natural_topics(vectors, random, device)
                              : best_of_starts(vectors, plan, random, device);
    Cooling cooling = natural ? from_consensus : from_clusters;
    for (std::size_t round = 1;; ++round) {
        std::vector<float> weights = topical_weights(vectors, found.clusters, {&found.members, 1});
        const auto partitions = device.maps().make_partitions(weighed(vectors, weights, device),
                                                              found.clusters, {&found.members, 1});
        const auto sums = [&] {
            return sparse_copy(DenseMatrix{.width = found.clusters, .values = partitions->sums(0)});
        };
        if (natural && round == 1) cooling.prior = size_prior(sums());
        anneal(*partitions, 1, found.clusters, cooling, random);
        if (round == reweighings - (natural ? 1 : 0))
            return {.term_weights = std::move(weights), .sums = sums()};
        found.members = partitions->clusters(0);
    }
}

ClusterRule rule_of_topics(FoundClusters found, const DeviceRows::Shape& vectors,
                           const ClusterPlan& plan) {
    if (!plan.is_natural(vectors.rows))
        return {std::move(found.term_weights), std::move(found.sums)};
    const float prior = size_prior(found.sums);
    return {std::move(found.term_weights), without_empty_columns(std::move(found.sums)), prior};
}

Work topics_work(const DeviceRows::Shape& vectors, const ClusterPlan& plan) {
    const auto seconds = [&](std::size_t sweeps) {
        return topics_sweep_seconds(vectors, plan.clusters) * static_cast<double>(sweeps);
    };
    const double first =
        plan.is_natural(vectors.rows)
            ? natural_topics_seconds(vectors)
            : seconds(affordable_annealings(vectors, plan.clusters) * from_random.sweeps());
    return {.core_seconds = first + seconds(reweighings * from_clusters.sweeps())};
}

}  // namespace lexatlas
