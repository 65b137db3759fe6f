#include "pipeline/learning/spreading.hpp"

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
    for (const double weight : weights) priorities.push_back(weight / (1 - random.uniform()));
    WeightedSample sample{.items = sequence(weights.size())};
    std::ranges::stable_sort(sample.items, std::greater{}, [&](Index i) { return priorities[i]; });
    const double threshold = count < weights.size() ? priorities[sample.items[count]] : 0;
    sample.items.resize(std::min(count, weights.size()));
    for (const Index i : sample.items) sample.weights.push_back(std::max(weights[i], threshold));
    return sample;
}

class WeightedMeans {
public:
    WeightedMeans(Matrix points, std::vector<double> weights, Context& context)
        : points_(std::move(points)),
          weights_(std::move(weights)),
          nearest_(points_.rows()),
          context_(context) {}

    /// As k-means++ does, but several at a time.
    void seed(std::size_t count, Random& random) {
        constexpr std::size_t rounds = 6;
        std::vector<double> chances = weights_;
        while (clusters_ < count) {
            const std::size_t more = std::min(divide_up(count, rounds), count - clusters_);
            add_centres(select_rows(points_, draw_by_weight(chances, more, random).items));
            for (std::size_t i = 0; i < chances.size(); ++i)
                chances[i] = weights_[i] * std::pow(1 - nearest_[i].score, 2);
        }
    }

    /// centre_c = normalise(sum over its points of weight_i x_i), and each point goes to the
    /// nearest.
    void improve() {
        Matrix weighted = points_;
        for (std::size_t i = 0; i < weights_.size(); ++i) {
            for (float& value : weighted.values_of(i)) value *= static_cast<float>(weights_[i]);
        }
        SparseMatrix sums = sum_rows(weighted, members());
        clusters_ = 0;
        std::ranges::fill(nearest_, Neighbour());
        Matrix centres = unit_rows(std::move(sums));
        if (points_.dense()) centres = dense_copy(centres, points_.width());
        add_centres(std::move(centres));
    }

    /// Every point: first each cluster's most central, then each one's second, and so on.
    [[nodiscard]] std::vector<Index> by_turns() const {
        std::vector<std::pair<std::size_t, double>> turns(weights_.size());
        for (std::vector<Index>& cluster : members()) {
            std::ranges::stable_sort(cluster, std::greater{},
                                     [&](Index i) { return nearest_[i].score; });
            double mass = 0;
            for (const Index i : cluster) mass += weights_[i];
            for (std::size_t turn = 0; const Index i : cluster) turns[i] = {turn++, -mass};
        }
        std::vector<Index> order = sequence(turns.size());
        std::ranges::stable_sort(order, {}, [&](Index i) { return turns[i]; });
        return order;
    }

private:
    void add_centres(Matrix centres) {
        const std::size_t first = std::exchange(clusters_, clusters_ + centres.rows());
        const Neighbours found =
            nearest_rows(host_rows(std::move(centres)), points_, 1, 0, context_);
        for (std::size_t i = 0; i < nearest_.size(); ++i) {
            const Neighbour near =
                found.of(i).empty() ? Neighbour{.row = 0, .score = 0} : found.of(i)[0];
            if (near.score > nearest_[i].score)
                nearest_[i] = {.row = static_cast<Index>(first + near.row), .score = near.score};
        }
    }

    [[nodiscard]] std::vector<std::vector<Index>> members() const {
        std::vector<Index> clusters;
        std::ranges::transform(nearest_, std::back_inserter(clusters), &Neighbour::row);
        return members_of(clusters, clusters_);
    }

    Matrix points_;
    std::vector<double> weights_;
    std::vector<Neighbour> nearest_;  ///< Per point: its centre.
    std::size_t clusters_ = 0;
    Context& context_;
};

}  // namespace

std::vector<Index> representatives(const Matrix& points, std::span<const double> weights,
                                   std::size_t count, Random& random, Context& context) {
    constexpr std::size_t steps = 5;
    const auto [items, masses] =
        draw_by_weight(weights, std::max<std::size_t>(50 * count, 3000), random);
    count = std::min(count, items.size());
    if (count == 0) return {};
    WeightedMeans means(select_rows(points, items), masses, context);
    means.seed(count, random);
    for (std::size_t step = 0; step < steps; ++step) means.improve();
    std::vector<Index> chosen = means.by_turns();
    chosen.resize(count);
    for (Index& i : chosen) i = items[i];
    return chosen;
}

}  // namespace lexatlas
