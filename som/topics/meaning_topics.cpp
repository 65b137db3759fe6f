#include "som/topics/meaning_topics.hpp"

#include "core/statistics.hpp"
#include "features/neighbours/graph.hpp"
#include "features/neighbours/search.hpp"

namespace lexatlas {
namespace {

Partition by_centroids(const Rows& rows, const ClusterPlan& plan, Context& context) {
    FoundClusters found = context.coordinator.run(
        "refine", centroids_work(rows->shape(), plan.clusters),
        [&](Device& device) { return find_centroids(device.features().hold(rows), plan, device); });
    const ClusterRule rule(std::make_shared<SparseCodebook>(std::move(found.centroids)),
                           Distance::cosine);
    return {.clusters = rule.clusters(), .members = rule.judge(Features::of(rows))};
}

Partition by_words(const Rows& words, const ClusterPlan& plan, Context& context) {
    if (words->shape().nonzeros == 0)
        return {.clusters = plan.clusters, .members = std::vector(words->shape().rows, no_index)};
    FoundClusters found = context.coordinator.run(
        "refine", topics_work(words->shape(), plan),
        [&](Device& device) { return find_topics(device.features().hold(words), plan, device); });
    const ClusterRule rule = rule_of_topics(std::move(found), words->shape(), plan);
    return {.clusters = rule.clusters(), .members = rule.judge({.sparse = words})};
}

/// Whether neighbours share a topic far more often than any two documents do.
bool follows_graph(const Partition& topics, const SparseMatrix& graph) {
    double by_chance = 0;
    for (const std::vector<Index>& members : members_of(topics.members, topics.clusters))
        by_chance += std::pow(ratio(members.size(), topics.members.size()), 2);
    return share_within(graph, topics.members) - by_chance > 0.08;
}

}  // namespace

SmoothedMeaning::SmoothedMeaning(const Features& documents, std::size_t clusters, Context& context)
    : terms_(documents.sparse->shape().nonzeros) {
    // A small topic would be smoothed into the ones around it.
    const std::size_t usual_size = documents.rows() / clusters;
    const std::size_t neighbours = std::clamp<std::size_t>(usual_size / 4, 2, 15);
    const std::size_t steps = std::min<std::size_t>(usual_size / 8, 4);
    graph_ = symmetric_graph(neighbour_graph(documents.dense, neighbours, 0, context));
    rows_ = host_rows(smooth_over(graph_, *documents.dense->host().dense(), steps));
}

double SmoothedMeaning::trust_in(std::span<const Index> words, const Partition& meaning) const {
    const double agreement =
        ratio(share_within(graph_, words), share_within(graph_, meaning.members));
    return std::clamp((agreement - 0.68) / 0.1, 0.0, 1.0) *
           std::min(ratio(terms_, meaning.clusters) / 5000, 1.0);
}

Rows SmoothedMeaning::with_votes(std::span<const Members> partitions, std::size_t clusters,
                                 double trust) const {
    const DenseMatrix& rows = *rows_->host().dense();
    const std::size_t width = rows.width + partitions.size() * clusters;
    const auto entry = static_cast<float>((0.35 + 0.65 * trust) / std::sqrt(partitions.size()));
    DenseMatrix wider{.width = width, .values = Buffer<float>(rows.rows() * width, 0)};
    parallel_for(rows.rows(), [&](std::size_t d) {
        std::ranges::copy(rows.row(d), wider.row(d).begin());
        for (std::size_t p = 0; p < partitions.size(); ++p) {
            if (const Index cluster = partitions[p][d]; cluster != no_index)
                wider.row(d)[rows.width + p * clusters + cluster] = entry;
        }
        set_length_to_one(wider.row(d));
    });
    return host_rows(std::move(wider));
}

Partition find_meaning_topics(const Features& documents, const ClusterPlan& plan,
                              Context& context) {
    const bool natural = plan.is_natural(documents.rows());
    Partition words;
    if (natural) words = by_words(documents.sparse, plan, context);
    const SmoothedMeaning smoothed(documents, std::max(plan.clusters, words.clusters), context);
    const Rows& smooth = smoothed.rows();
    const auto with_words = [&](const ClusterPlan& joint, std::size_t voters, double trust) {
        return by_centroids(
            smoothed.with_votes(std::span(joint.starts).first(voters), joint.clusters, trust),
            joint, context);
    };
    const auto trust_beside = [&](const Partition& meaning) {
        return smoothed.trust_in(words.members, meaning);
    };
    if (natural && follows_graph(words, smoothed.graph())) {
        const ClusterPlan joint{.clusters = words.clusters, .starts = {words.members}};
        return with_words(joint, 1, trust_beside(by_centroids(smooth, joint, context)));
    }

    const Partition meaning = by_centroids(smooth, plan, context);
    ClusterPlan joint{.clusters = meaning.clusters, .seed = plan.seed};
    const auto add_topics_of_words = [&] {
        const std::uint64_t seed = plan.seed + (joint.starts.size() << 32);
        words = by_words(documents.sparse, {.clusters = joint.clusters, .seed = seed}, context);
        joint.starts.push_back(words.members);
    };
    add_topics_of_words();
    const double trust = trust_beside(meaning);
    // Each run of the words errs in its own way, so where they lead, several of them vote.
    while (trust > 0.5 && joint.starts.size() < 4) add_topics_of_words();
    joint.starts.push_back(meaning.members);
    return with_words(joint, joint.starts.size() - 1, trust);
}

SparseMatrix learn_rule(const Features& documents, const Partition& partition, Context& context) {
    SparseMatrix classes{.width = partition.clusters};
    std::vector<float> weights;
    for (const Index cluster : partition.members) {
        classes.push(cluster == no_index ? 0 : cluster, 1);
        classes.end_row();
        weights.push_back(cluster == no_index ? 0 : 1);
    }
    LinearTask task{.features = documents,
                    .classes = &classes,
                    .weights = weights,
                    .tolerance = 0.03,
                    .negligible = 0.02F,
                    .seed = context.seed};
    // A rule that is too stiff to learn each document by heart mends the partition's stray ones.
    const auto cost =
        static_cast<float>(std::clamp(ratio(20 * partition.clusters, documents.rows()), 0.12, 4.0));
    for (Index c = 0; c < partition.clusters; ++c)
        task.columns.push_back({.positive_class = c, .cost = cost});
    Work work{.core_seconds = 4e-9 * static_cast<double>(documents.shape().nonzeros *
                                                         round_up(partition.clusters, 16)),
              .gpu_cores = 100,
              .roles = {Role::sparse_linear}};
    if (documents.dense) work.roles.add(Role::dense_linear);
    return context.coordinator.run("refine", work, [&](Device& device) {
        return join_columns(device.linear().fit(task).blocks);
    });
}

}  // namespace lexatlas
