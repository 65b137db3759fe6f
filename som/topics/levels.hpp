#pragma once

#include "compute/ops/map_ops.hpp"
#include "som/topics/tree.hpp"

// The levels around a map's clusters. On each, topics are numbered from the largest.

namespace lexatlas {

/// The clusters, under as many broader levels as their number needs. Each has the sum of its
/// documents' vectors, and its size.
TopicTree broad_levels(SparseMatrix sums, std::vector<std::size_t> sizes);

/// Adds the clusters' parts as leaves, if any has several, and a level between where the tree has
/// no broader one. `hits` and `parts` are clusters x units: the documents there, and their part as
/// `find_subclusters` gives it. The parts are numbered anew, so that a cluster's k-th part is the
/// k-th of its leaves. The clusters of an `earlier` tree, which has finer levels, keep its.
TopicTree with_fine_levels(const TopicTree& broad, const SparseCodebook& codebook,
                           std::span<const std::size_t> hits, std::span<std::uint8_t> parts,
                           const TopicTree& earlier = TopicTree());

}  // namespace lexatlas
