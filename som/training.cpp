#include "som/training.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"

namespace lexatlas {
namespace {

constexpr double last_radius = 0.7;
/// A grid this small costs a GPU no more than any smaller one.
constexpr std::size_t coarsest_units = 256;
/// The bonus for a unit that holds only a document's own cluster, in mean cosines.
constexpr double attraction_strength = 0.25;

struct Epoch {
    Grid grid;
    double radius;  ///< In steps of that grid.
};

/// The radius shrinks geometrically from a quarter of the map. While it is large, neighbouring
/// units hardly differ, so those epochs run on a coarser grid.
std::vector<Epoch> schedule(const MapPlan& plan) {
    const auto side = static_cast<double>(std::max(plan.grid.columns, plan.grid.rows));
    const double first_radius = std::max(side / 4, 1.0);
    std::vector<Epoch> epochs;
    for (std::size_t left = plan.epochs; left-- > 0;) {
        const double share =
            left == 0 ? 0 : static_cast<double>(left) / static_cast<double>(plan.epochs - 1);
        Epoch epoch{.grid = plan.grid,
                    .radius = last_radius * std::pow(first_radius / last_radius, share)};
        while (epoch.grid.units() > coarsest_units && epoch.radius >= 2 * last_radius) {
            epoch = {.grid = epoch.grid.coarser(), .radius = epoch.radius / 2};
        }
        epochs.push_back(epoch);
    }
    return epochs;
}

/// An epoch takes a time that follows its number of units.
double units_of(std::span<const Epoch> epochs) {
    double units = 0;
    for (const Epoch& epoch : epochs) units += static_cast<double>(epoch.grid.units());
    return units;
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

void require_room(const DeviceRows::Shape& documents, const Grid& grid, const Device& device) {
    const std::size_t bytes =
        2 * documents.width * round_up(grid.units(), 64) + 8 * documents.nonzeros;
    if (bytes <= device.free_memory()) return;
    throw DeviceError(fmt::format(
        "a {}x{} map of {} needs {} on the {}, which has {}; choose a smaller --map, raise "
        "--min-df, or set --max-features",
        grid.columns, grid.rows, counted(documents.width, "term"), format_bytes(bytes),
        device.name(), format_bytes(device.free_memory())));
}

}  // namespace

std::vector<float> cluster_shares(std::span<const Index> clusters, std::size_t cluster_count,
                                  std::span<const Index> units,
                                  const Neighbourhood& neighbourhood) {
    const std::size_t size = neighbourhood.units();
    std::vector<float> shares(cluster_count * size);
    for (std::size_t d = 0; d < units.size(); ++d) {
        if (clusters[d] != no_index) shares[clusters[d] * size + units[d]] += 1;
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

std::shared_ptr<const SparseCodebook> prune(Codebook& codebook, std::size_t units) {
    const double threshold = 0.005 * std::sqrt(std::max(1.0, static_cast<double>(units) / 2048));
    auto pruned = std::make_shared<SparseCodebook>();
    pruned->weights = codebook.weights_above(static_cast<float>(threshold));
    std::vector<double> squares(units);
    for (std::size_t at = 0; at < pruned->weights.nonzeros(); ++at) {
        const double weight = pruned->weights.values[at];
        squares[pruned->weights.columns[at]] += weight * weight;
    }
    for (const double square : squares) {
        pruned->scales.push_back(square > 0 ? static_cast<float>(1 / std::sqrt(square)) : 0);
    }
    return pruned;
}

TrainedMap train_map(const Rows& documents, const MapPlan& plan, Device& device, Journal& journal) {
    require_room(documents->shape(), plan.grid, device);
    const auto codebook = device.maps().make_codebook(documents, plan.grid.units());
    TrainedMap map;
    // All documents start on a grid of one unit, from which they scatter at random.
    map.matches.best.assign(documents->shape().rows, 0);
    map.matches.cosine.assign(documents->shape().rows, 0);
    Grid grid;
    const double all_units = units_of(schedule(plan));
    for (Progress progress{.task = "mapping", .done = 0, .unit = "epochs", .share = 0};
         const Epoch& epoch : schedule(plan)) {
        Buffer<Index>& winners = map.matches.best;
        if (epoch.grid != grid)
            move_to_grid(winners, std::exchange(grid, epoch.grid), epoch.grid, plan.seed);
        const Neighbourhood neighbourhood = grid.neighbourhood(epoch.radius);

        // w_u = normalise(sum over d of h(u, winner_d) * x_d)
        codebook->rebuild(winners, neighbourhood);
        // bonus_cu = strength * the share of cluster c around u
        if (!plan.clusters.empty()) {
            map.bonus = cluster_shares(plan.clusters, plan.cluster_count, winners, neighbourhood);
            const auto strength =
                static_cast<float>(attraction_strength * mean_cosine(map.matches));
            for (float& bonus : map.bonus) bonus *= strength;
        }
        // winner_d = argmax over u of x_d . w_u + bonus
        map.matches = codebook->best_units({.groups = plan.clusters, .bonus = map.bonus});

        ++progress.done;
        progress.share = progress.done == static_cast<double>(plan.epochs)
                             ? 1
                             : progress.share + static_cast<double>(grid.units()) / all_units;
        journal.progress(progress);
    }
    map.codebook = prune(*codebook, plan.grid.units());
    return map;
}

Work map_work(const DeviceRows::Shape& documents, const MapPlan& plan) {
    constexpr double seconds_per_product = 7e-11;
    constexpr double seconds_per_weight = 5e-10;
    return {units_of(schedule(plan)) *
            (seconds_per_product * static_cast<double>(documents.nonzeros) +
             seconds_per_weight * static_cast<double>(documents.width))};
}

}  // namespace lexatlas
