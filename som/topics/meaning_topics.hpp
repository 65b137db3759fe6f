#pragma once

#include "compute/context.hpp"
#include "som/topics/clustering.hpp"
#include "som/topics/consensus.hpp"

namespace lexatlas {

/// Documents' meaning, smoothed over the graph of their neighbours as suits so many clusters.
class SmoothedMeaning {
public:
    SmoothedMeaning(const Features& documents, std::size_t clusters, Context& context);

    [[nodiscard]] const SparseMatrix& graph() const { return graph_; }
    [[nodiscard]] const Rows& rows() const { return rows_; }

    /// From 0 to 1. The words' topics must keep neighbours together nearly as well as topics that
    /// were made to, and each must rest on enough terms to be more than chance.
    [[nodiscard]] double trust_in(std::span<const Index> words, const Partition& meaning) const;
    /// The rows, with a column for each cluster of each partition, which weigh by their trust.
    [[nodiscard]] Rows with_votes(std::span<const Members> partitions, std::size_t clusters,
                                  double trust) const;

private:
    std::size_t terms_;
    SparseMatrix graph_;
    Rows rows_;
};

/// For documents with words and meaning, both at length 1: k-means on their meaning, smoothed over
/// the graph of neighbours, with the words' own topics as further columns. Unless the plan fixes
/// their number, the words' topics also give that and the start.
Partition find_meaning_topics(const Features& documents, const ClusterPlan& plan, Context& context);

/// The weights of a `LinearRule` that gives about this partition.
SparseMatrix learn_rule(const Features& documents, const Partition& partition, Context& context);

}  // namespace lexatlas
