#pragma once

#include "compute/schedule/coordinator.hpp"

// TF-IDF for a matrix that is larger than its device, or that several share: each shard goes to
// one and comes back.

namespace lexatlas {

/// A device needs this many bytes for each occurrence of a term that it is counting,
inline constexpr std::size_t counting_bytes = 48;
/// and at most this many from then until the vectors are finished.
inline constexpr std::size_t counted_bytes = 24;

/// The first batches that together hold about `occurrences`, and at least one if there is any.
std::span<const TermBatch> first_shard(std::span<const TermBatch> batches, std::size_t occurrences);

/// Counts each shard twice: for the document frequencies, and once the vocabulary is known. It
/// looks at `batches` only then, so its `add` merely notes the number of terms.
std::unique_ptr<TermCounter> make_sharded_counter(Coordinator& coordinator, Work work,
                                                  const std::vector<TermBatch>& batches);

Rows weigh_in_shards(Coordinator& coordinator, Work work, const Rows& counts,
                     const Weighting& weighting);

}  // namespace lexatlas
