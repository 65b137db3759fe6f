#include "som/mapping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "core/strings.hpp"
#include "som/clustering.hpp"

namespace lexatlas {
namespace {

std::size_t rounded_root(double value) {
    return std::lround(std::sqrt(value));
}

/// Few enough to read at a glance.
std::size_t default_clusters(std::size_t documents) {
    return std::min(
        {rounded_root(4 * std::sqrt(documents)), divide_up(documents, 2), std::size_t{50}});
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

/// Like the vectors of texts: few entries, and none negative.
bool counts_things(const SparseMatrix& vectors) {
    return 10 * vectors.nonzeros() < vectors.rows() * vectors.width &&
           std::ranges::all_of(vectors.values, [](float value) { return value >= 0; });
}

/// Clusters are found on as many documents as they need.
ClusterRule find_clusters(const Rows& vectors, bool topics, const ClusterPlan& plan,
                          Context& context) {
    const std::size_t enough = std::max<std::size_t>(125'000, 1000 * plan.clusters);
    Thinning thinning;
    while (thinning.count(vectors->shape().rows) >= 2 * enough) ++thinning.shift;
    Rows sample = vectors;
    if (thinning.shift > 0) {
        std::vector<Index> drawn = sequence(thinning.count(vectors->shape().rows));
        for (Index& d : drawn) d = thinning.document(d);
        sample = host_rows(select_rows(vectors->host(), drawn));
    }
    const Work work = (topics ? topics_work : centroids_work)(sample->shape(), plan.clusters);
    return context.coordinator.run("refine", work, [&](Device& device) {
        return (topics ? find_topics : find_centroids)(device.features().hold(sample), plan,
                                                       device);
    });
}

}  // namespace

Mapping make_map(const Rows& vectors, const Copies& copies, bool of_text, const MapOptions& options,
                 Context& context) {
    const DeviceRows::Shape shape = vectors->shape();
    const std::size_t documents = copies.kinds().size();
    if (options.clusters > documents) {
        throw Error(fmt::format("{} cannot form {}; lower --clusters",
                                counted(documents, "document"),
                                counted(options.clusters, "cluster")));
    }
    const bool topics =
        of_text || (options.distance == Distance::cosine && counts_things(vectors->host()));
    ClusterRule rule =
        find_clusters(vectors, topics,
                      {.clusters = options.clusters > 0 ? std::min(options.clusters, shape.rows)
                                                        : default_clusters(shape.rows),
                       .may_join = options.clusters == 0,
                       .distance = options.distance,
                       .seed = context.seed},
                      context);

    double start = context.journal.now();
    std::vector<Index> clusters = rule.judge(vectors->host());
    std::vector<std::size_t> sizes(rule.clusters());
    for (const Index row : copies.kinds()) {
        if (clusters[row] != no_index) ++sizes[clusters[row]];
    }
    rule.number_by_size(sizes, clusters);
    context.journal.record("judge", "cpu", start);

    const MapPlan plan{.grid = choose_grid(options, shape.rows, rule.clusters()),
                       .distance = options.distance,
                       .epochs = options.epochs,
                       .cohesion = options.cohesion,
                       .seed = context.seed,
                       .clusters = clusters,
                       .cluster_count = rule.clusters()};
    const Rows held = context.coordinator.run("load", map_work(shape, plan), [&](Device& device) {
        return device.features().hold(vectors);
    });
    TrainedMap map = context.coordinator.run("map", map_work(shape, plan), [&](Device& device) {
        return train_map(held, plan, device, context.journal);
    });
    MapModel model(plan.grid, options.distance, std::move(rule), std::move(map));
    Placements distinct = context.coordinator.run(
        "place", model.placing_work(shape.nonzeros),
        [&](Device& device) { return model.place(held, clusters, device); });

    start = context.journal.now();
    model.complete(distinct, context.seed);
    Placements placements(documents);
    parallel_for(documents, [&](std::size_t d) { placements[d] = distinct[copies.kinds()[d]]; });
    context.journal.record("label", "cpu", start);
    return {.model = std::move(model), .placements = std::move(placements)};
}

}  // namespace lexatlas
