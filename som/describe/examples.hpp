#pragma once

#include "som/describe/topic.hpp"

namespace lexatlas {

/// A few documents, the most typical first and the others from the topic's several parts. `scores`
/// are its terms', for texts.
std::vector<Index> choose_examples(const Topic& topic, const SparseRow& scores,
                                   const TopicSums& sums, const Witnesses& witnesses);

}  // namespace lexatlas
