#include "som/topics/tree.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lexatlas {
namespace {

std::string parents_key(std::size_t level) {
    return fmt::format("levels.{}.parents", level);
}

}  // namespace

TopicTree::TopicTree(std::size_t clusters) : parents_{std::vector(clusters, no_index)} {}

TopicTree::TopicTree(std::vector<std::vector<Index>> parents, std::size_t cluster_level)
    : parents_(std::move(parents)), cluster_level_(cluster_level) {}

TopicTree TopicTree::load(const ModelReader& model, std::size_t clusters) {
    const Json* levels = model.settings().find("levels");
    if (!levels) return TopicTree(clusters);
    std::vector<std::vector<Index>> parents;
    for (std::size_t level = 0; level < levels->count(); ++level) {
        parents.push_back(model.array<Index>(parents_key(level)));
        const auto fits = [&](Index parent) {
            return level == 0 ? parent == no_index : parent < parents[level - 1].size();
        };
        model.require(std::ranges::all_of(parents.back(), fits), "levels");
    }
    const std::size_t cluster_level = model.settings()["cluster_level"].count();
    model.require(cluster_level < parents.size() && parents[cluster_level].size() == clusters,
                  "levels");
    return {std::move(parents), cluster_level};
}

void TopicTree::save(ModelWriter& model) const {
    if (levels() == 1) return;
    model.needs_version(2);
    model.set("levels", levels());
    model.set("cluster_level", cluster_level_);
    for (std::size_t level = 0; level < levels(); ++level)
        model.add(parents_key(level), parents_[level]);
}

std::vector<Index> TopicTree::children(std::size_t level, Index topic) const {
    std::vector<Index> found;
    for (Index child = 0; level + 1 < levels() && child < topics(level + 1); ++child) {
        if (parent(level + 1, child) == topic) found.push_back(child);
    }
    return found;
}

Index TopicTree::topic_of(Index leaf, std::size_t level) const {
    Index topic = leaf;
    for (std::size_t at = levels() - 1; at > level && topic != no_index; --at)
        topic = parent(at, topic);
    return topic;
}

}  // namespace lexatlas
