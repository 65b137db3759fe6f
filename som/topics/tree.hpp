#pragma once

#include <span>
#include <vector>

#include "core/model_file.hpp"

namespace lexatlas {

/// Topics on levels from broad to fine, of which one holds the clusters. Every level covers all the
/// documents, so a topic that is not divided has one child. The last level's are the leaves.
class TopicTree {
public:
    TopicTree() : TopicTree(0) {}
    /// The clusters alone.
    explicit TopicTree(std::size_t clusters);
    /// Per level and topic: its parent, which on the first level is `no_index`.
    TopicTree(std::vector<std::vector<Index>> parents, std::size_t cluster_level);

    static TopicTree load(const ModelReader& model, std::size_t clusters);
    void save(ModelWriter& model) const;

    [[nodiscard]] std::size_t levels() const { return parents_.size(); }
    [[nodiscard]] std::size_t cluster_level() const { return cluster_level_; }
    [[nodiscard]] std::size_t topics(std::size_t level) const { return parents_[level].size(); }
    [[nodiscard]] std::size_t clusters() const { return topics(cluster_level_); }
    [[nodiscard]] std::size_t leaves() const { return parents_.back().size(); }

    [[nodiscard]] const std::vector<std::vector<Index>>& parents() const { return parents_; }
    [[nodiscard]] Index parent(std::size_t level, Index topic) const {
        return parents_[level][topic];
    }
    /// On the next level, in order. None for a leaf.
    [[nodiscard]] std::vector<Index> children(std::size_t level, Index topic) const;
    /// The topic of this level that holds a leaf. `no_index` stays so.
    [[nodiscard]] Index topic_of(Index leaf, std::size_t level) const;

private:
    std::vector<std::vector<Index>> parents_;
    std::size_t cluster_level_ = 0;
};

}  // namespace lexatlas
