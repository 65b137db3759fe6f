#pragma once

#include "som/update/method.hpp"

namespace lexatlas {

/// The cores of the topics that only the new documents have. The collection is cut into many small
/// clusters, with no regard to age. One with clearly fewer old documents than its size predicts
/// holds new matter, and such clusters are joined until they differ as much as the `known` ones do.
std::vector<std::vector<Index>> find_new_topics(const Partition& known,
                                                const std::vector<bool>& is_old,
                                                UpdateMethod& method, std::uint64_t seed);

}  // namespace lexatlas
