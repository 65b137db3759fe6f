#include "pipeline/learning/spreading.hpp"

#include <queue>

#include "features/neighbours/search.hpp"

namespace lexatlas {
namespace {

struct WeightedSample {
    std::vector<Index> items{};
    std::vector<double> weights{};  ///< What each stands for.
};

/// Priority sampling (Duffield, Lund and Thorup 2007): heavy items are the likeliest to be drawn.
WeightedSample draw_by_weight(std::span<const double> weights, std::size_t count, Random& random) {
    std::vector<double> priorities;
    priorities.reserve(weights.size());
    for (const double weight : weights) priorities.push_back(weight / (1 - random.uniform()));
    WeightedSample sample{.items = sequence(weights.size())};
    std::erase_if(sample.items, [&](Index i) { return weights[i] == 0; });
    std::ranges::stable_sort(sample.items, std::greater{}, [&](Index i) { return priorities[i]; });
    const double threshold = count < sample.items.size() ? priorities[sample.items[count]] : 0;
    sample.items.resize(std::min(count, sample.items.size()));
    for (const Index i : sample.items) sample.weights.push_back(std::max(weights[i], threshold));
    return sample;
}

/// The sites that make the sum over points of weight * cosine to the nearest site largest, chosen
/// greedily. A site's gain only falls, so only the leader's is worked out again (Minoux 1978).
std::vector<Index> best_cover(const Neighbours& near, std::span<const double> weights,
                              std::size_t sites, std::size_t count) {
    std::vector<std::vector<Neighbour>> reach(sites);
    for (Index point = 0; point < weights.size(); ++point) {
        for (const auto [site, score] : near.of(point))
            reach[site].push_back({.row = point, .score = score});
    }
    std::priority_queue<std::pair<double, Index>> bounds;
    for (Index site = 0; site < sites; ++site) bounds.emplace(INFINITY, site);
    std::vector<float> covered(weights.size());
    std::vector<Index> chosen;
    while (chosen.size() < count) {
        const Index site = bounds.top().second;
        bounds.pop();
        double gain = 0;
        for (const auto [point, score] : reach[site])
            gain += weights[point] * std::max(score - covered[point], 0.0F);
        if (!bounds.empty() && gain < bounds.top().first) {
            bounds.emplace(gain, site);
            continue;
        }
        chosen.push_back(site);
        for (const auto [point, score] : reach[site])
            covered[point] = std::max(covered[point], score);
    }
    return chosen;
}

class WeightedMeans {
public:
    WeightedMeans(Matrix points, std::vector<double> weights, Context& context)
        : points_(std::move(points)), weights_(std::move(weights)), context_(context) {}

    /// Of some points drawn by weight, those that add most to the cover, one after another. In many
    /// dimensions all points are far apart, so k-means++ would be little better than chance.
    void seed(std::size_t count, Random& random) {
        const std::vector<Index> sites =
            draw_by_weight(weights_, std::max<std::size_t>(6 * count, 200), random).items;
        const Neighbours near = nearest_rows(host_rows(select_rows(points_, sites)), points_,
                                             4 * sites.size() / count, 0, context_);
        std::vector<Index> seeds = best_cover(near, weights_, sites.size(), count);
        for (Index& site : seeds) site = sites[site];
        assign(select_rows(points_, seeds));
    }

    /// centre_c = normalise(sum over its points of weight_i x_i), and each point goes to the
    /// nearest.
    void improve() {
        Matrix weighted = points_;
        for (std::size_t i = 0; i < weights_.size(); ++i) {
            for (float& value : weighted.values_of(i)) value *= static_cast<float>(weights_[i]);
        }
        SparseMatrix sums = sum_rows(weighted, members());
        Matrix centres = unit_rows(std::move(sums));
        if (points_.dense()) centres = dense_copy(centres, points_.width());
        assign(std::move(centres));
    }

    /// Last come the points that are near no centre.
    [[nodiscard]] std::vector<std::vector<Index>> regions() const {
        std::vector<std::pair<double, std::vector<Index>>> weighed;
        for (std::vector<Index>& cluster : members()) {
            std::ranges::stable_sort(cluster, std::greater{},
                                     [&](Index i) { return nearest_[i].score; });
            double mass = 0;
            for (const Index i : cluster) mass += weights_[i];
            weighed.emplace_back(mass, std::move(cluster));
        }
        std::ranges::sort(weighed, std::greater{});
        std::vector<std::vector<Index>> all;
        all.reserve(weighed.size() + 1);
        for (auto& [mass, cluster] : weighed) all.push_back(std::move(cluster));
        std::erase_if(all.emplace_back(sequence(nearest_.size())),
                      [&](Index i) { return nearest_[i].row != no_index; });
        return all;
    }

private:
    void assign(Matrix centres) {
        clusters_ = centres.rows();
        nearest_ = nearest_rows(host_rows(std::move(centres)), points_, 1, 0, context_).places;
    }

    [[nodiscard]] std::vector<std::vector<Index>> members() const {
        std::vector<Index> clusters;
        std::ranges::transform(nearest_, std::back_inserter(clusters), &Neighbour::row);
        return members_of(clusters, clusters_);
    }

    Matrix points_;
    std::vector<double> weights_;
    std::vector<Neighbour> nearest_;  ///< Per point: its centre, if any is near.
    std::size_t clusters_ = 0;
    Context& context_;
};

}  // namespace

std::vector<std::vector<Index>> regions_of(const Matrix& points, std::span<const double> weights,
                                           std::size_t count, Random& random, Context& context) {
    constexpr std::size_t steps = 3;
    const auto [items, masses] =
        draw_by_weight(weights, std::max<std::size_t>(50 * count, 3000), random);
    count = std::min(count, items.size());
    if (count == 0) return {};
    WeightedMeans means(select_rows(points, items), masses, context);
    means.seed(count, random);
    for (std::size_t step = 0; step < steps; ++step) means.improve();
    std::vector<std::vector<Index>> regions = means.regions();
    for (std::vector<Index>& region : regions) {
        for (Index& i : region) i = items[i];
    }
    return regions;
}

}  // namespace lexatlas
