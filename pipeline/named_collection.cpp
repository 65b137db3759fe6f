#include "pipeline/named_collection.hpp"

#include "compute/context.hpp"
#include "pipeline/map_files/codebook.hpp"

namespace lexatlas {
namespace {

/// Follows a document that has moved through the sizes, the examples and the timeline.
void recount(Index d, const Placement& before, Atlas& atlas) {
    const Placement& now = atlas.placements[d];
    for (std::size_t level = 0; level < atlas.levels.size(); ++level) {
        std::vector<ClusterSummary>& topics = atlas.levels[level];
        const Index from = atlas.tree.topic_of(before.leaf, level);
        const Index to = atlas.tree.topic_of(now.leaf, level);
        topics.resize(std::max<std::size_t>(topics.size(), to + 1));
        ++topics[to].size;
        if (from == no_index) continue;
        --topics[from].size;
        if (from != to) std::erase(topics[from].examples, d);
    }
    if (!atlas.timeline) return;
    auto& [step, periods, sizes, document_periods] = *atlas.timeline;
    sizes.resize(std::max<std::size_t>(sizes.size(), now.cluster + 1),
                 std::vector<std::size_t>(periods.size()));
    if (document_periods[d] == no_index) return;
    ++sizes[now.cluster][document_periods[d]];
    if (before.placed()) --sizes[before.cluster][document_periods[d]];
}

}  // namespace

MappedCollection map_collection(const Input& input, const ClusterOptions& options,
                                Context& context) {
    MappedCollection mapped = cluster(input, options, context);
    if (!context.team.leads()) return mapped;
    mapped.map.remember(marks_of(mapped.atlas.documents.ids, mapped.atlas.placements));
    mapped.atlas.planes = component_planes(mapped.map);
    return mapped;
}

void rename(MappedCollection& mapped, const NamesFile& file, Journal& journal) {
    auto& [map, atlas] = mapped;
    map.rename(file);
    atlas.edits = map.naming().file().edits;
    const Placements before = atlas.placements;
    map.move(atlas.documents.ids, atlas.placements, journal);
    for (Index d = 0; d < before.size(); ++d) {
        if (before[d].leaf != atlas.placements[d].leaf) recount(d, before[d], atlas);
    }
    for (std::size_t level = 0; level < atlas.levels.size(); ++level) {
        for (Index id = 0; ClusterSummary& topic : atlas.levels[level])
            topic.label = map.naming().topic(level, id++).shown();
    }
}

}  // namespace lexatlas
