#pragma once

#include "compute/context.hpp"
#include "som/topics/clustering.hpp"
#include "som/topics/consensus.hpp"

namespace lexatlas {

/// For documents with words and meaning, both at length 1: k-means on their meaning, smoothed over
/// the graph of neighbours, with the words' own topics as further columns. Unless the plan fixes
/// their number, the words' topics also give that and the start.
Partition find_meaning_topics(const Features& documents, const ClusterPlan& plan, Context& context);

/// The weights of a `LinearRule` that gives about this partition.
SparseMatrix learn_rule(const Features& documents, const Partition& partition, Context& context);

}  // namespace lexatlas
