#pragma once

#include "som/topics/consensus.hpp"

namespace lexatlas {

/// As many topics as the data has: those that runs of the information bottleneck agree on, at the
/// finest scale at which they agree well.
Partition natural_topics(const Rows& vectors, Random& random, Device& device);
/// On one core, at most.
double natural_topics_seconds(const DeviceRows::Shape& shares);

}  // namespace lexatlas
