#include "pipeline/map_files/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/csv_row.hpp"
#include "core/statistics.hpp"

namespace lexatlas {
namespace {

void add_description(const Atlas& atlas, const ClusterSummary& topic, std::size_t size,
                     CsvRow& row) {
    row.number(static_cast<double>(size))
        .number(ratio(size, atlas.documents.size()))
        .text(fmt::format("{}", fmt::join(topic.terms, ", ")))
        .text(fmt::format("{}", fmt::join(example_ids(atlas, topic), ", ")));
}

void append_branch(const MappedCollection& mapped, std::size_t level, Index id, std::string& text) {
    const Atlas& atlas = mapped.atlas;
    const ClusterSummary& topic = atlas.levels[level][id];
    const Naming::Topic& named = mapped.map.naming().topic(level, id);
    CsvRow row(text);
    row.number(static_cast<double>(level))
        .number(id)
        .text(level == 0 ? "" : std::to_string(atlas.tree.parent(level, id)))
        .text(named.label)
        .text(named.name)
        .text(named.split ? "yes" : "");
    add_description(atlas, topic, topic.size, row);
    row.text(topic.mixed ? "yes" : "").end();
    for (const auto& [finer, child] : parts_of(atlas, {level, id})) {
        if (finer > level) append_branch(mapped, finer, child, text);
    }
}

}  // namespace

std::string clusters_csv(const Atlas& atlas, const NamedClusters& named) {
    std::string text = fmt::format("{}cluster,label,size,share,terms,examples,subclusters,mixed\n",
                                   byte_order_mark);
    for (const NamedClusters::Cluster& cluster : named.clusters) {
        std::vector<std::string_view> parts;
        for (const Naming::Address& topic : cluster.topics) {
            for (const auto& [level, id] : parts_of(atlas, topic))
                parts.emplace_back(atlas.levels[level][id].label);
        }
        const auto [level, id] = cluster.topics.front();
        const ClusterSummary& largest = atlas.levels[level][id];
        CsvRow row(text);
        row.number(cluster.id).text(cluster.name);
        add_description(atlas, largest, cluster.size, row);
        row.text(fmt::format("{}", fmt::join(parts, "; "))).text(largest.mixed ? "yes" : "").end();
    }
    return text;
}

std::string topics_csv(const MappedCollection& mapped) {
    std::string text =
        fmt::format("{}level,cluster,parent,label,name,split,size,share,terms,examples,mixed\n",
                    byte_order_mark);
    for (Index id = 0; id < mapped.atlas.levels.front().size(); ++id)
        append_branch(mapped, 0, id, text);
    return text;
}

std::string timeline_csv(const Timeline& timeline, const NamedClusters& named) {
    std::vector sizes(timeline.periods.size(), std::vector<Index>(named.clusters.size()));
    for (std::size_t d = 0; const Index period : timeline.document_periods) {
        const Index cluster = named.of_documents[d++];
        if (period != no_index && cluster != no_index) ++sizes[period][cluster];
    }
    std::string text = fmt::format("{}{}", byte_order_mark, timeline_header);
    for (std::size_t period = 0; period < sizes.size(); ++period) {
        for (std::size_t c = 0; const NamedClusters::Cluster& cluster : named.clusters) {
            CsvRow(text)
                .text(timeline.periods[period])
                .number(cluster.id)
                .text(cluster.name)
                .number(sizes[period][c++])
                .end();
        }
    }
    return text;
}

}  // namespace lexatlas
