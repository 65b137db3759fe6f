#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "som/map/learner.hpp"
#include "som/topics/clustering.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t most_sweeps = 30;
/// A partition has settled when fewer than this share of the documents move in a sweep.
constexpr double settled_share = 0.002;

double sweep_seconds(const DeviceRows::Shape& vectors, std::size_t clusters) {
    constexpr double seconds_per_entry = 2e-9;
    constexpr double seconds_per_product = 7e-11;
    return static_cast<double>(vectors.nonzeros) *
           (seconds_per_entry + seconds_per_product * static_cast<double>(round_up(clusters, 64)));
}

std::size_t affordable_starts(const DeviceRows::Shape& vectors, std::size_t clusters) {
    constexpr double seconds_per_sweep_of_all = 0.2;
    return static_cast<std::size_t>(
        std::clamp(seconds_per_sweep_of_all / sweep_seconds(vectors, clusters), 2.0, 10.0));
}

/// Greedy k-means++ (Arthur and Vassilvitskii 2007) among a pool of the rows: each next seed is the
/// best of a few, drawn by their squared distance from the earlier ones. Only seeds get a cluster.
std::vector<Index> draw_seeds(const Matrix& vectors, std::size_t clusters, Random& random) {
    constexpr int tries = 4;
    std::vector<Index> pool = sequence(vectors.rows());
    std::erase_if(pool, [&](Index d) { return vectors.row(d).empty(); });
    random.shuffle(pool);
    pool.resize(std::min(pool.size(), 500 + 10 * clusters));
    std::vector<double> squares(pool.size());
    std::ranges::transform(pool, squares.begin(),
                           [&](Index d) { return squared_norm(vectors.row(d)); });

    std::vector<Index> members(vectors.rows(), no_index);
    std::vector<double> nearest(pool.size(), 1e30);
    std::vector<double> odds(pool.size());
    for (Index cluster = 0; cluster < clusters; ++cluster) {
        std::partial_sum(nearest.begin(), nearest.end(), odds.begin());
        if (odds.back() <= 0) break;
        const std::vector<double> before = nearest;
        double least = INFINITY;
        Index seed = 0;
        for (int attempt = 0; attempt < tries; ++attempt) {
            const std::size_t drawn =
                std::ranges::lower_bound(odds, odds.back() * (1 - random.uniform())) - odds.begin();
            std::vector<double> after(pool.size());
            parallel_for(pool.size(), [&](std::size_t i) {
                const double product = dot(vectors.row(pool[i]), vectors.row(pool[drawn]));
                after[i] = std::clamp(squares[i] + squares[drawn] - 2 * product, 0.0, before[i]);
            });
            const double total = std::accumulate(after.begin(), after.end(), 0.0);
            if (total >= least) continue;
            least = total;
            seed = pool[drawn];
            nearest = std::move(after);
        }
        members[seed] = cluster;
    }
    return members;
}

}  // namespace

Neighbourhood alone(std::size_t clusters) {
    return {.columns = clusters, .rows = 1, .vertical = {1}, .horizontal = {1}};
}

double settle(Learner& learner, std::size_t clusters, std::vector<Index>& members,
              std::size_t sweeps) {
    double nearness = 0;
    for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
        const Matches matches =
            learner.search({.neighbourhood = alone(clusters), .units = members}, {}, {});
        nearness = std::accumulate(matches.cosine.begin(), matches.cosine.end(), 0.0);
        const double moved =
            std::inner_product(members.begin(), members.end(), matches.best.begin(), 0.0,
                               std::plus{}, std::not_equal_to{});
        members.assign(matches.best.begin(), matches.best.end());
        if (moved <= settled_share * static_cast<double>(members.size())) break;
    }
    return nearness;
}

FoundClusters find_centroids(const Rows& vectors, const ClusterPlan& plan, Device& device) {
    std::size_t clusters = plan.clusters;
    Learner learner(vectors, alone(clusters), plan.distance, device);
    Random random(plan.seed);
    std::vector<Index> best;
    double most = -INFINITY;
    const bool given = !plan.starts.empty();
    const std::size_t starts =
        given ? plan.starts.size() : affordable_starts(vectors->shape(), clusters);
    for (std::size_t start = 0; start < starts; ++start) {
        std::vector<Index> members =
            given ? plan.starts[start] : draw_seeds(vectors->host(), clusters, random);
        const double nearness = settle(learner, clusters, members, most_sweeps);
        if (nearness <= most) continue;
        most = nearness;
        best = std::move(members);
    }
    if (plan.free_count) {
        clusters = join_alike(vectors->host(), clusters, false, best);
        settle(learner, clusters, best, most_sweeps);
    }
    return {.centroids = learner.finish({.neighbourhood = alone(clusters), .units = best})};
}

Work centroids_work(const DeviceRows::Shape& vectors, std::size_t clusters,
                    std::optional<std::size_t> sweeps) {
    const std::size_t all = sweeps.value_or(affordable_starts(vectors, clusters) * most_sweeps / 2);
    return {.core_seconds = sweep_seconds(vectors, clusters) * static_cast<double>(all)};
}

}  // namespace lexatlas
