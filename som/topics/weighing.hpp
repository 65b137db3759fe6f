#pragma once

#include "som/topics/annealing.hpp"

namespace lexatlas {

/// Per term: how well it tells the clusters apart, in the mean over some partitions.
std::vector<float> topical_weights(const Rows& vectors, std::size_t clusters,
                                   std::span<const Members> partitions);

/// The rows times the weights, at length 1.
Rows weighed(const Rows& vectors, std::span<const float> weights, Device& device);

/// Each row's heaviest terms alone, at length 1.
Rows heaviest(const Rows& shares, std::size_t most_terms, Device& device);

}  // namespace lexatlas
