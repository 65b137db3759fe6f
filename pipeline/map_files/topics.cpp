#include "pipeline/map_files/topics.hpp"

#include <map>

#include "core/parallel.hpp"

namespace lexatlas {

std::vector<std::string> example_ids(const Atlas& atlas, const ClusterSummary& topic) {
    std::vector<std::string> ids;
    ids.reserve(topic.examples.size());
    for (const Index d : topic.examples) ids.emplace_back(atlas.documents.ids[d]);
    return ids;
}

std::vector<Naming::Address> parts_of(const Atlas& atlas, Naming::Address topic) {
    const auto [level, id] = topic;
    if (level + 1 == atlas.levels.size()) return {topic};
    std::vector<Naming::Address> parts;
    for (const Index child : atlas.tree.children(level, id)) {
        if (child < atlas.levels[level + 1].size()) parts.emplace_back(level + 1, child);
    }
    return parts;
}

NamedClusters NamedClusters::of(const MappedCollection& mapped) {
    const Atlas& atlas = mapped.atlas;
    const Naming& naming = mapped.map.naming();
    const std::size_t level = atlas.tree.cluster_level();
    std::map<Naming::Address, std::vector<Index>> leaves;
    for (Index leaf = 0; leaf < atlas.levels.back().size(); ++leaf)
        leaves[naming.holder_of(leaf, level)].push_back(leaf);
    const auto summary = [&](Naming::Address topic) -> const ClusterSummary& {
        return atlas.levels[topic.first][topic.second];
    };
    std::vector<Naming::Address> topics;
    topics.reserve(leaves.size());
    for (const auto& entry : leaves) topics.push_back(entry.first);
    // Those that an earlier update found gone are no news.
    std::erase_if(topics, [&](Naming::Address topic) {
        return summary(topic).size == 0 && summary(topic).previous_size == 0 && !atlas.visiting;
    });
    std::ranges::stable_sort(topics, std::greater{},
                             [&](Naming::Address topic) { return summary(topic).size; });

    NamedClusters named{.of_documents = std::vector<Index>(atlas.placements.size())};
    std::vector<Cluster>& clusters = named.clusters;
    for (const Naming::Address& topic : topics) {
        const std::string& name = summary(topic).label;
        auto cluster = std::ranges::find(clusters, name, &Cluster::name);
        if (cluster == clusters.end() || !naming.is_edited()) {
            const Index leaf = std::ranges::max(
                leaves[topic], {}, [&](Index id) { return atlas.levels.back()[id].size; });
            cluster = clusters.insert(
                clusters.end(),
                {.name = name, .id = atlas.tree.topic_of(leaf, level), .leaf = leaf});
        }
        cluster->size += summary(topic).size;
        cluster->topics.push_back(topic);
    }
    std::ranges::stable_sort(clusters, std::greater{}, &Cluster::size);

    std::vector<Index> of_leaves(atlas.tree.leaves());
    for (Index c = 0; c < clusters.size(); ++c) {
        for (const Naming::Address& topic : clusters[c].topics) {
            for (const Index leaf : leaves[topic]) of_leaves[leaf] = c;
        }
    }
    parallel_for(atlas.placements.size(), [&](std::size_t d) {
        const Index leaf = atlas.placements[d].leaf;
        named.of_documents[d] = leaf == no_index ? no_index : of_leaves[leaf];
    });
    return named;
}

}  // namespace lexatlas
