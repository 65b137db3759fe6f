#include "som/map/training.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compute/schedule/sharing.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "som/map/geometry.hpp"
#include "som/map/regions.hpp"
#include "som/map/shared_learner.hpp"

namespace lexatlas {
namespace {

constexpr double last_radius = 0.7;
/// A grid this small costs a GPU no more than any smaller one.
constexpr std::size_t coarsest_units = 256;

struct Epoch {
    Grid grid;
    double radius;      ///< In steps of that grid.
    Thinning thinning;  ///< The documents that its codebook is made from.
};

/// The radius shrinks geometrically from a quarter of the map. While it is large, neighbouring
/// units hardly differ, so those epochs run on a coarser grid. Until the last epoch, a unit needs
/// no more than a hundred documents.
std::vector<Epoch> schedule(const MapPlan& plan, std::size_t documents) {
    const auto side = static_cast<double>(std::max(plan.grid.columns, plan.grid.rows));
    const double first_radius = plan.start.empty() ? std::max(side / 4, 1.0) : 1;
    std::vector<Epoch> epochs;
    for (std::size_t left = plan.epochs; left-- > 0;) {
        const double share =
            left == 0 ? 0 : static_cast<double>(left) / static_cast<double>(plan.epochs - 1);
        Epoch epoch{.grid = plan.grid,
                    .radius = last_radius * std::pow(first_radius / last_radius, share),
                    .thinning = {}};
        while (epoch.grid.units() > coarsest_units && epoch.radius >= 2 * last_radius) {
            epoch.grid = epoch.grid.coarser();
            epoch.radius /= 2;
        }
        const std::size_t enough = std::max<std::size_t>(100 * epoch.grid.units(), 50'000);
        if (left > 0) epoch.thinning = Thinning::below(2 * enough, documents);
        epochs.push_back(epoch);
    }
    return epochs;
}

/// An epoch's time follows its units, its documents and its terms.
double seconds_of(const Epoch& epoch, const DeviceRows::Shape& documents) {
    constexpr double seconds_per_product = 7e-11;
    constexpr double seconds_per_weight = 5e-10;
    return static_cast<double>(epoch.grid.units()) *
           (seconds_per_product * static_cast<double>(epoch.thinning.count(documents.nonzeros)) +
            seconds_per_weight * static_cast<double>(documents.width));
}

/// Moves each winner to a random unit of `to` within the area that it had on `from`.
void move_to_grid(Buffer<Index>& winners, const Grid& from, const Grid& to, std::uint64_t seed) {
    parallel_for(winners.size(), [&](std::size_t d) {
        if (winners[d] == no_index) return;
        Random random(seed + to.units(), d);
        const std::size_t x =
            (winners[d] % from.columns * to.columns + random.below(to.columns)) / from.columns;
        const std::size_t y =
            (winners[d] / from.columns * to.rows + random.below(to.rows)) / from.rows;
        winners[d] = y * to.columns + x;
    });
}

/// Of the documents that have a unit. A sample is enough.
double mean_cosine(const Matches& matches) {
    double sum = 0;
    double count = 0;
    for (std::size_t d = 0; d < matches.best.size(); d += 1 + matches.best.size() / 10'000) {
        sum += matches.cosine[d];
        count += matches.best[d] != no_index ? 1 : 0;
    }
    return sum / std::max(count, 1.0);
}

/// Of the documents that a thinning draws.
std::vector<Index> drawn_from(std::span<const Index> values, Thinning thinning) {
    std::vector<Index> drawn(thinning.count(values.size()));
    parallel_for(drawn.size(), [&](Index i) { drawn[i] = values[thinning.document(i)]; });
    return drawn;
}

}  // namespace

std::vector<float> cluster_shares(std::span<const Index> clusters, std::size_t cluster_count,
                                  std::span<const Index> units,
                                  const Neighbourhood& neighbourhood) {
    const std::size_t size = neighbourhood.units();
    std::vector<float> shares(cluster_count * size);
    for (std::size_t d = 0; d < units.size(); ++d) {
        if (clusters[d] != no_index && units[d] != no_index)
            shares[clusters[d] * size + units[d]] += 1;
    }
    parallel_for(cluster_count, [&](std::size_t c) {
        std::ranges::copy(blur(neighbourhood, {&shares[c * size], size}), &shares[c * size]);
    });
    std::vector<float> totals(size);
    for (std::size_t c = 0; c < cluster_count; ++c) {
        for (std::size_t unit = 0; unit < size; ++unit) totals[unit] += shares[c * size + unit];
    }
    for (std::size_t c = 0; c < cluster_count; ++c) {
        for (std::size_t unit = 0; unit < size; ++unit)
            shares[c * size + unit] /= std::max(totals[unit], 1e-30F);
    }
    return shares;
}

namespace {

/// bonus_cu = strength * the share of cluster c around u. Clusters of k-means are compact already,
/// and vectors that all point one way differ by far less than their cosine.
std::vector<float> attraction(const MapPlan& plan, std::span<const Index> clusters,
                              const Winners& winners, double cosine) {
    const auto strength = static_cast<float>(
        plan.distance == Distance::cosine ? plan.cohesion * std::min(cosine, 1 - cosine) : 0);
    std::vector<float> bonuses =
        cluster_shares(clusters, plan.tree.clusters(), winners.units, winners.neighbourhood);
    for (float& bonus : bonuses) bonus *= strength;
    return bonuses;
}

/// bonus_cu = more than any two cosines differ, where c owns u.
std::vector<float> fences_of(std::span<const Index> owners, std::size_t clusters) {
    std::vector<float> bonuses(clusters * owners.size());
    for (std::size_t unit = 0; unit < owners.size(); ++unit)
        bonuses[owners[unit] * owners.size() + unit] = 2;
    return bonuses;
}

/// The codebook and the bonus.
std::pair<SparseCodebook, std::vector<float>> run_epochs(const DeviceRows::Shape& documents,
                                                         const MapPlan& plan,
                                                         SharedLearner& learner, Context& context) {
    const std::vector<Epoch> epochs = schedule(plan, documents.rows);
    // All documents start on a grid of one unit, from which they scatter at random.
    Grid grid;
    std::vector<Index> clusters = drawn_from(plan.clusters, epochs.front().thinning);
    std::vector<float> fences = fences_of(plan.owners, plan.tree.clusters());
    Matches matches;
    matches.best.assign(clusters.size(), 0);
    matches.cosine.assign(clusters.size(), 0);
    if (!plan.start.empty()) {
        grid = plan.grid;
        std::ranges::copy(drawn_from(plan.start, epochs.front().thinning), matches.best.begin());
    }

    const double all_seconds = map_work(documents, plan).core_seconds;
    Progress progress{.task = "mapping", .done = 0, .unit = "epochs", .share = 0};
    for (std::size_t e = 0;; ++e) {
        const Epoch& epoch = epochs[e];
        if (epoch.grid != grid)
            move_to_grid(matches.best, std::exchange(grid, epoch.grid), epoch.grid, plan.seed);
        // w_u = normalise(sum over d of h(u, winner_d) * x_d)
        const Winners winners{.neighbourhood = grid.neighbourhood(epoch.radius),
                              .units = matches.best,
                              .thinning = epoch.thinning};
        if (plan.gather && fences.empty() && epoch.grid == plan.grid &&
            epoch.radius < 2 * last_radius)
            fences = fences_of(grow_regions(grid, plan.tree, clusters, matches.best),
                               plan.tree.clusters());
        std::vector<float> bonuses =
            fences.empty() ? attraction(plan, clusters, winners, mean_cosine(matches)) : fences;
        if (e + 1 == epochs.size()) {
            context.journal.progress({.task = progress.task,
                                      .done = ++progress.done,
                                      .unit = progress.unit,
                                      .share = 1});
            return {learner.finish(winners), std::move(bonuses)};
        }
        // winner_d = argmax over u of x_d . w_u + bonus
        const Thinning next = epochs[e + 1].thinning;
        if (next.shift != epoch.thinning.shift) clusters = drawn_from(plan.clusters, next);
        matches = keep(context, [&] {
            return learner.search(winners, {.groups = clusters, .bonus = bonuses}, next);
        });

        ++progress.done;
        progress.share += seconds_of(epoch, documents) / all_seconds;
        context.journal.progress(progress);
    }
}

}  // namespace

TrainedMap train_map(const SharedRows& documents, const MapPlan& plan, Context& context) {
    SharedLearner learner(documents, plan.grid.neighbourhood(2 * last_radius), plan.distance,
                          map_work(documents.shape, plan), context);
    auto [codebook, bonus] = keep(context, [&] {
        const double start = context.journal.now();
        auto learned = run_epochs(documents.shape, plan, learner, context);
        for (Worker* worker : learner.crew())
            context.coordinator.record("map", *worker, plan.epochs, start);
        return learned;
    });
    add_offsets(unit_offsets(codebook, plan.distance), bonus);
    return {.codebook = std::make_shared<SparseCodebook>(std::move(codebook)),
            .bonus = std::move(bonus)};
}

bool can_hold(const DeviceRows::Shape& documents, const MapPlan& plan, const Device& device) {
    return Learner::fits(documents, plan.grid.neighbourhood(2 * last_radius), device);
}

Work map_work(const DeviceRows::Shape& documents, const MapPlan& plan) {
    Work work;
    for (const Epoch& epoch : schedule(plan, documents.rows))
        work.core_seconds += seconds_of(epoch, documents);
    return work;
}

}  // namespace lexatlas
