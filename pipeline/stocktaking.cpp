#include "pipeline/stocktaking.hpp"

#include "pipeline/map_files/topics.hpp"

namespace lexatlas {
namespace {

std::vector<Trend> trends_of(const Timeline& timeline, const NamedClusters& named) {
    std::vector<Trend> trends;
    trends.reserve(named.clusters.size());
    for (const NamedClusters::Cluster& cluster : named.clusters) {
        trends.push_back({.cluster = cluster.id,
                          .leaf = cluster.leaf,
                          .name = cluster.name,
                          .sizes = std::vector<Index>(timeline.periods.size())});
    }
    for (std::size_t d = 0; const Index period : timeline.document_periods) {
        const Index cluster = named.of_documents[d++];
        if (period != no_index && cluster != no_index) ++trends[cluster].sizes[period];
    }
    find_episodes(trends);
    return trends;
}

/// Those of a cluster's examples that have arrived, and then the arrivals that fit best and can be
/// shown. Copies have equal fits. With no arrivals, its own examples.
std::vector<Index> examples_among(std::vector<Index> arrivals, std::vector<Index> own,
                                  const Atlas& atlas) {
    constexpr std::size_t wanted = 3;
    if (!arrivals.empty())
        std::erase_if(own, [&](Index d) { return atlas.turnover.value().is_old[d]; });
    if (!atlas.texts.documents().empty())
        std::erase_if(arrivals,
                      [&](Index d) { return !TextSample::draws(d, atlas.texts.halvings()); });
    const auto fit = [&](Index d) { return atlas.placements[d].fit; };
    std::ranges::stable_sort(arrivals, std::greater{}, fit);
    for (const Index d : arrivals) {
        if (own.size() < wanted && std::ranges::count(own, fit(d), fit) == 0) own.push_back(d);
    }
    own.resize(std::min(own.size(), wanted));
    return own;
}

std::vector<Change> changes_of(const Atlas& atlas, const Turnover& turnover,
                               const NamedClusters& named) {
    std::vector<Index> arrived_in = named.of_documents;
    for (std::size_t d = 0; d < arrived_in.size(); ++d) {
        if (turnover.is_old[d]) arrived_in[d] = no_index;
    }
    const auto arrivals = members_of(arrived_in, named.clusters.size());
    std::vector<Change> changes;
    for (std::size_t c = 0; c < arrivals.size(); ++c) {
        const NamedClusters::Cluster& cluster = named.clusters[c];
        const auto [first_level, first] = cluster.topics.front();
        Change change{.cluster = cluster.id,
                      .leaf = cluster.leaf,
                      .name = cluster.name,
                      .kind = ChangeKind::fresh,
                      .before = {.total = static_cast<double>(turnover.previous_documents)},
                      .now = {.count = static_cast<double>(cluster.size),
                              .total = static_cast<double>(atlas.documents.size())},
                      .arrived = arrivals[c].size(),
                      .examples = examples_among(arrivals[c],
                                                 atlas.levels[first_level][first].examples, atlas)};
        for (const auto& [level, id] : cluster.topics) {
            const ClusterSummary& topic = atlas.levels[level][id];
            if (!topic.previous_size) continue;
            change.kind = cluster.size == 0 ? ChangeKind::gone : ChangeKind::steady;
            change.before.count += static_cast<double>(*topic.previous_size);
            change.departed += topic.departed;
            change.moved_in += topic.moved_in;
        }
        if (change.before.count + change.now.count > 0) changes.push_back(std::move(change));
    }
    judge_changes(changes);
    return changes;
}

}  // namespace

void take_stock(MappedCollection& mapped) {
    Atlas& atlas = mapped.atlas;
    if (!atlas.timeline && !atlas.turnover) return;
    const NamedClusters named = NamedClusters::of(mapped);
    if (atlas.timeline) atlas.trends = trends_of(*atlas.timeline, named);
    if (atlas.turnover) atlas.changes = changes_of(atlas, *atlas.turnover, named);
}

}  // namespace lexatlas
