#include "pipeline/named_collection.hpp"

#include "pipeline/stocktaking.hpp"
#include "views/map_views.hpp"

namespace lexatlas {
namespace {

/// Follows a document that has moved through the sizes and the examples.
void recount(Index d, const Placement& before, Atlas& atlas) {
    const Placement& now = atlas.placements[d];
    const bool was_empty = now.leaf >= atlas.levels.back().size();
    for (std::size_t level = 0; level < atlas.levels.size(); ++level) {
        std::vector<ClusterSummary>& topics = atlas.levels[level];
        const Index from = atlas.tree.topic_of(before.leaf, level);
        const Index to = atlas.tree.topic_of(now.leaf, level);
        if (was_empty) topics.resize(atlas.tree.topics(level));
        ++topics[to].size;
        ++topics[to].moved_in;
        if (from == no_index) continue;
        --topics[from].size;
        --topics[from].moved_in;
        if (from != to) std::erase(topics[from].examples, d);
    }
}

}  // namespace

void rename(MappedCollection& mapped, const NamesFile& file, Journal& journal) {
    TopicMap& map = mapped.map;
    Atlas& atlas = mapped.atlas;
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
    if (atlas.placements.empty()) return;
    colour_topics(atlas, map.memory().colours);
    map.enter(atlas.placements);
    take_stock(mapped);
}

}  // namespace lexatlas
