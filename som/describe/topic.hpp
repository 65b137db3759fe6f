#pragma once

#include <deque>

#include "som/describe/labels.hpp"

namespace lexatlas {

/// A topic as the witnesses show it. One that is not divided is the same on several levels.
struct Topic {
    std::size_t level = 0;  ///< The first that it is on,
    Index id = 0;           ///< and its number there.
    std::size_t size = 0;
    std::vector<Index> members{};  ///< Among the witnesses.
    SparseRow sums{};              ///< Of their vectors.
    double mass = 0;               ///< Of the sums.
    double squares = 0;            ///< The sum of the vectors' squared lengths.
    const Topic* parent = nullptr;
    std::vector<const Topic*> parts{};  ///< Those that have documents.

    /// A term's part of the mass.
    [[nodiscard]] double share_of(Index term) const;
};

/// All the topics of a tree. The witnesses' vectors are read once, and summed up the tree.
class TopicSums {
public:
    TopicSums(const Placements& placements, const TopicTree& tree, const Witnesses& witnesses);
    TopicSums(const TopicSums&) = delete;
    TopicSums(TopicSums&&) = delete;
    TopicSums& operator=(const TopicSums&) = delete;
    TopicSums& operator=(TopicSums&&) = delete;
    ~TopicSums() = default;

    /// The parent of the first level's topics.
    [[nodiscard]] const Topic& collection() const { return collection_; }
    /// From broad to fine.
    [[nodiscard]] const std::deque<Topic>& topics() const { return topics_; }
    /// Per topic of a level of the tree: its place in `topics`.
    [[nodiscard]] const std::vector<Index>& places(std::size_t level) const {
        return places_[level];
    }
    /// Per witness: its topic's number on a level, or `no_index`.
    [[nodiscard]] const std::vector<Index>& ids(std::size_t level) const { return ids_[level]; }

private:
    std::vector<std::vector<Index>> ids_;
    std::vector<std::vector<Index>> places_;
    std::vector<SparseMatrix> sums_;  ///< Per level.
    SparseMatrix total_;
    Topic collection_;
    std::deque<Topic> topics_;
};

/// Per term of the topic's sums: p ln(p / q), its part in how the topic differs from the
/// collection. With a `parent_share`, q is the parent's by that much, which brings out what its
/// siblings lack.
std::vector<float> term_scores(const Topic& topic, const Topic& collection, double parent_share);

}  // namespace lexatlas
