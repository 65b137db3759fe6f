#include "som/mapping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "core/strings.hpp"

namespace lexatlas {
namespace {

std::size_t rounded_root(double value) {
    return std::lround(std::sqrt(value));
}

/// Few enough to read at a glance.
std::size_t default_clusters(std::size_t documents) {
    return std::min(
        std::clamp<std::size_t>(rounded_root(static_cast<double>(documents) / 40), 3, 50),
        documents);
}

/// About 5 sqrt(n) units (Vesanto and Alhoniemi 2000), and room for every cluster.
Grid choose_grid(const MapOptions& options, std::size_t documents, std::size_t clusters) {
    if (options.columns > 0)
        return {.columns = options.columns, .rows = options.rows, .shape = options.shape};
    const double units =
        std::max(5 * std::sqrt(static_cast<double>(documents)), 8 * static_cast<double>(clusters));
    const std::size_t side = std::clamp<std::size_t>(rounded_root(units), 2, 64);
    return {.columns = side, .rows = side, .shape = options.shape};
}

TrainedMap run_map(const Rows& vectors, const MapPlan& plan, Context& context) {
    return context.coordinator.run("map", map_work(vectors->shape(), plan), [&](Device& device) {
        return train_map(vectors, plan, device, context.journal);
    });
}

std::vector<std::vector<Index>> starting_clusters(const Rows& vectors, std::size_t clusters,
                                                  Context& context) {
    const std::size_t count = affordable_starts(vectors->shape(), clusters);
    const std::size_t side =
        std::clamp<std::size_t>(rounded_root(6 * static_cast<double>(clusters)), 8, 32);
    const TrainedMap sketch = run_map(
        vectors, {.grid = {.columns = side, .rows = side}, .epochs = 10, .seed = context.seed},
        context);
    std::vector<std::vector<Index>> starts = group_units(sketch, clusters, count / 2, context.seed);
    while (starts.size() < count) {
        Random random(context.seed, starts.size());
        std::ranges::generate(starts.emplace_back(vectors->shape().rows),
                              [&] { return random.below(clusters); });
    }
    return starts;
}

}  // namespace

Mapping make_map(const Rows& counts, const Rows& vectors, const MapOptions& options,
                 Context& context) {
    const DeviceRows::Shape shape = vectors->shape();
    const std::size_t clusters =
        options.clusters > 0 ? options.clusters : default_clusters(shape.rows);
    if (clusters > shape.rows) {
        throw Error(fmt::format("{} cannot form {}; lower --clusters",
                                counted(shape.rows, "document"), counted(clusters, "cluster")));
    }
    const Grid grid = choose_grid(options, shape.rows, clusters);

    const auto starts = starting_clusters(vectors, clusters, context);
    Rows shares = vectors;
    Clustering clustering = context.coordinator.run(
        "refine", refine_work(shape, clusters, starts.size()), [&](Device& device) {
            if (!counts) return refine_centroids(vectors, clusters, starts, device);
            shares = device.features().weigh(counts, share_weighting);
            return refine_clusters(shares, clusters, starts, device);
        });
    TrainedMap map = run_map(vectors,
                             {.grid = grid,
                              .epochs = options.epochs,
                              .seed = context.seed,
                              .clusters = clustering.clusters,
                              .cluster_count = clusters},
                             context);

    MapModel model(grid, std::move(map), std::move(clustering));
    Placements placements = context.coordinator.run(
        "place", model.placing_work(shape.nonzeros),
        [&](Device& device) { return model.place(shares->host(), vectors, device); });
    model.number_by_size(placements);
    return {.model = std::move(model), .placements = std::move(placements), .shares = shares};
}

}  // namespace lexatlas
