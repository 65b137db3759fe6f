#include "pipeline/map_files/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/statistics.hpp"

namespace lexatlas {
namespace {

void add_description(const Atlas& atlas, const ClusterSummary& topic, std::size_t size,
                     TableRows& row) {
    row.number(static_cast<double>(size))
        .number(ratio(size, atlas.documents.size()))
        .text(fmt::format("{}", fmt::join(topic.terms, ", ")))
        .text(fmt::format("{}", fmt::join(example_ids(atlas, topic), ", ")));
}

void append_branch(const MappedCollection& mapped, std::size_t level, Index id, TableRows& row) {
    const Atlas& atlas = mapped.atlas;
    const ClusterSummary& topic = atlas.levels[level][id];
    const Naming::Topic& named = mapped.map.naming().topic(level, id);
    row.number(static_cast<double>(level))
        .number(id)
        .text(level == 0 ? "" : std::to_string(atlas.tree.parent(level, id)))
        .text(named.label)
        .text(named.name)
        .text(named.split ? "yes" : "");
    add_description(atlas, topic, topic.size, row);
    row.text(topic.mixed ? "yes" : "").end();
    for (const auto& [finer, child] : parts_of(atlas, {level, id})) {
        if (finer > level) append_branch(mapped, finer, child, row);
    }
}

}  // namespace

TableWriter write_clusters(const Atlas& atlas, const NamedClusters& named, OutputFile& file) {
    using enum CellType;
    TableWriter table(file, {{"cluster", integer},
                             {"label"},
                             {"size", integer},
                             {"share", real},
                             {"terms"},
                             {"examples"},
                             {"subclusters"},
                             {"mixed"}});
    table.write(named.clusters.size(), [&](std::size_t c, TableRows& row) {
        const NamedClusters::Cluster& cluster = named.clusters[c];
        std::vector<std::string_view> parts;
        for (const Naming::Address& topic : cluster.topics) {
            for (const auto& [level, id] : parts_of(atlas, topic))
                parts.emplace_back(atlas.levels[level][id].label);
        }
        const auto [level, id] = cluster.topics.front();
        const ClusterSummary& largest = atlas.levels[level][id];
        row.number(cluster.id).text(cluster.name);
        add_description(atlas, largest, cluster.size, row);
        row.text(fmt::format("{}", fmt::join(parts, "; "))).text(largest.mixed ? "yes" : "").end();
    });
    return table;
}

TableWriter write_topics(const MappedCollection& mapped, OutputFile& file) {
    using enum CellType;
    TableWriter table(file, {{"level", integer},
                             {"cluster", integer},
                             {"parent", integer},
                             {"label"},
                             {"name"},
                             {"split"},
                             {"size", integer},
                             {"share", real},
                             {"terms"},
                             {"examples"},
                             {"mixed"}});
    table.write(mapped.atlas.levels.front().size(),
                [&](std::size_t id, TableRows& rows) { append_branch(mapped, 0, id, rows); });
    return table;
}

}  // namespace lexatlas
