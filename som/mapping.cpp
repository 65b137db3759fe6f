#include "som/mapping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compute/pool/pooled_cpus.hpp"
#include "compute/schedule/sharing.hpp"
#include "core/random.hpp"
#include "core/statistics.hpp"
#include "core/strings.hpp"
#include "som/describe/lists.hpp"
#include "som/topics/levels.hpp"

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
bool counts_things(const SharedRows& vectors, Team& team) {
    const auto negative = [](float value) { return value < 0; };
    return 10 * vectors.shape.nonzeros < vectors.shape.rows * vectors.shape.width &&
           sum_all(team, std::ranges::count_if(vectors.own->host().values(), negative)) == 0;
}

/// Null unless all ranks would find the topics on their CPUs.
std::unique_ptr<Device> pool_for(const Rows& sample, const ClusterPlan& plan, Context& context) {
    Coordinator& coordinator = context.coordinator;
    const auto [rows, width, nonzeros] = from_leader(context.team, [&] {
        return std::array{sample->shape().rows, sample->shape().width, sample->shape().nonzeros};
    });
    const Work work = topics_work({.rows = rows, .width = width, .nonzeros = nonzeros}, plan);
    return pool_cpus(coordinator.cpu(), coordinator.choose(work).is_cpu(), context.team);
}

/// Clusters are found on as many documents as they need: by all ranks' CPUs, or else by the leader.
ClusterRule find_rule(const SharedRows& vectors, bool topics, const ClusterPlan& plan,
                      Context& context) {
    // Choosing how many topics there are takes many more runs.
    const std::size_t enough =
        topics && plan.free_count ? 60'000 : std::max<std::size_t>(125'000, 1000 * plan.clusters);
    const Thinning thinning = Thinning::below(2 * enough, vectors.shape.rows);
    FoundClusters found = keep(context, [&] {
        const Rows sample =
            thinning.shift == 0 && context.team.alone()
                ? vectors.own
                : host_rows(vectors.gather(drawn_rows(thinning, vectors.shape.rows), context.team));
        if (const auto pool =
                topics && !context.team.alone() ? pool_for(sample, plan, context) : nullptr) {
            const double start = context.journal.now();
            FoundClusters together = find_topics(
                host_rows(from_leader(context.team, [&] { return sample->host(); })), plan, *pool);
            context.coordinator.record("refine", context.coordinator.roster().cpu(), 1, start);
            return together;
        }
        return from_leader(context.team, [&] {
            const Work work = topics ? topics_work(sample->shape(), plan)
                                     : centroids_work(sample->shape(), plan.clusters);
            return context.coordinator.run("refine", work, [&](Device& device) {
                return (topics ? find_topics : find_centroids)(device.features().hold(sample), plan,
                                                               device);
            });
        });
    });
    if (topics) return rule_of_topics(std::move(found), vectors.shape, plan);
    return {std::make_shared<SparseCodebook>(std::move(found.centroids)), plan.distance};
}

/// Returns the sizes.
std::vector<std::size_t> number_by_size(const Copies& copies, Judged& judged, Context& context) {
    const std::vector<Index>& clusters = judged.clusters;
    std::vector<std::size_t> sizes = from_leader(context.team, [&] {
        std::vector<std::size_t> counts(judged.rule.clusters());
        for (const Index row : copies.kinds()) {
            if (clusters[row] != no_index) ++counts[clusters[row]];
        }
        return counts;
    });
    judged.rule.number_by_size(sizes, judged.clusters);
    std::ranges::sort(sizes, std::greater{});
    return sizes;
}

/// Clusters are compared by a few hundred documents of each.
TopicTree tree_over(const SharedRows& vectors, std::span<const Index> clusters,
                    const std::vector<std::size_t>& sizes, Team& team) {
    constexpr std::size_t enough = 400;
    std::vector<Index> drawn;
    std::vector<std::vector<Index>> sets;
    for (const std::vector<Index>& members : members_of(clusters, sizes.size())) {
        const std::vector<Index> some = evenly(members, enough);
        sets.push_back(sequence(some.size(), drawn.size()));
        drawn.insert(drawn.end(), some.begin(), some.end());
    }
    const Matrix sample = vectors.gather(std::move(drawn), team);
    std::vector<std::vector<Index>> parents = from_leader(team, [&] {
        SparseMatrix sums = sum_rows(sample, sets);
        for (std::size_t c = 0; c < sets.size(); ++c) {
            for (auto at = sums.offsets[c]; at < sums.offsets[c + 1]; ++at)
                sums.values[at] *= static_cast<float>(ratio(sizes[c], sets[c].size()));
        }
        return broad_levels(std::move(sums), sizes).parents();
    });
    const std::size_t last = parents.size() - 1;
    return {std::move(parents), last};
}

/// Of the distinct documents, on the leader.
Placements place_all(const SharedRows& vectors, std::span<const Index> clusters,
                     const MapModel& model, Context& context) {
    std::vector<Index> own = vectors.numbers;
    for (Index& row : own) row = clusters[row];
    Placements placements = model.place(vectors.own, own, context.coordinator);
    if (context.team.alone()) return placements;
    // What the messages of the epochs have left is in pieces too small for the arrays from here on.
    release_freed_memory();
    return collect(vectors.numbers, placements, vectors.shape.rows, Audience::leader, context.team);
}

}  // namespace

std::vector<Index> drawn_rows(Thinning thinning, std::size_t rows) {
    std::vector<Index> drawn = sequence(thinning.count(rows));
    for (Index& row : drawn) row = thinning.document(row);
    return drawn;
}

ClusterPlan plan_clusters(const MapOptions& options, const Copies& copies, std::size_t distinct,
                          Context& context) {
    const std::size_t documents = copies.kinds().size();
    if (context.team.leads() && options.clusters > documents) {
        throw Error(fmt::format("{} cannot form {}; lower --clusters",
                                counted(documents, "document"),
                                counted(options.clusters, "cluster")));
    }
    return {.clusters = options.clusters > 0 ? std::min(options.clusters, distinct)
                                             : default_clusters(distinct),
            .free_count = options.clusters == 0,
            .distance = options.distance,
            .seed = context.seed};
}

Judged find_clusters(const SharedRows& vectors, const Copies& copies, bool of_text,
                     const MapOptions& options, Context& context) {
    const ClusterPlan plan = plan_clusters(options, copies, vectors.shape.rows, context);
    const bool topics =
        of_text || (options.distance == Distance::cosine && counts_things(vectors, context.team));
    Judged judged{.rule = find_rule(vectors, topics, plan, context)};
    if (!context.team.alone()) release_freed_memory();
    const double start = context.journal.now();
    judged.clusters = collect(vectors.numbers, judged.rule.judge(Features::of(vectors.own)),
                              vectors.shape.rows, Audience::all, context.team);
    context.journal.record("judge", "cpu", start);
    return judged;
}

Mapping make_map(SharedRows vectors, const Copies& copies, Judged judged, bool of_text,
                 const MapOptions& options, Context& context) {
    const DeviceRows::Shape shape = vectors.shape;
    const std::vector<std::size_t> sizes = number_by_size(copies, judged, context);
    ClusterRule& rule = judged.rule;
    const std::vector<Index>& clusters = judged.clusters;
    const MapPlan plan{.grid = choose_grid(options, shape.rows, rule.clusters()),
                       .distance = options.distance,
                       .epochs = options.epochs,
                       .cohesion = options.cohesion,
                       .seed = context.seed,
                       .clusters = clusters,
                       .tree = tree_over(vectors, clusters, sizes, context.team),
                       .gather = of_text && options.cohesion > 0};
    Mapping mapping = train_and_place(std::move(vectors), std::move(rule), plan, context);
    if (context.team.leads()) complete(mapping, copies, {}, context);
    return mapping;
}

Mapping train_and_place(SharedRows vectors, ClusterRule rule, const MapPlan& plan,
                        Context& context) {
    const Work work = map_work(vectors.shape, plan);
    if (context.team.alone() && context.coordinator.crew(work).size() == 1) {
        vectors.own = context.coordinator.run("load", work, [&](Device& device) {
            return can_hold(vectors.shape, plan, device) ? device.features().hold(vectors.own)
                                                         : vectors.own;
        });
    }
    MapModel model(plan.grid, plan.distance, std::move(rule), plan.tree,
                   train_map(vectors, plan, context));
    Placements distinct = place_all(vectors, plan.clusters, model, context);
    return {.model = std::move(model), .placements = std::move(distinct)};
}

void complete(Mapping& mapping, const Copies& copies, const Heritage& heritage, Context& context) {
    const double start = context.journal.now();
    mapping.model.complete(mapping.placements, copies.repeats(), context.seed, heritage);
    mapping.placements = copies.for_each_document(mapping.placements);
    context.journal.record("label", "cpu", start);
}

}  // namespace lexatlas
