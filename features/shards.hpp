#pragma once

#include "compute/device.hpp"

// TF-IDF for a matrix that is larger than its device: each shard goes there and comes back.

namespace lexatlas {

/// A device needs this many bytes for each occurrence of a term that it is counting,
inline constexpr std::size_t counting_bytes = 48;
/// and at most this many from then until the vectors are finished.
inline constexpr std::size_t counted_bytes = 24;

/// The first batches that together hold about `occurrences`, and at least one if there is any.
std::span<const TermBatch> first_shard(std::span<const TermBatch> batches, std::size_t occurrences);

/// Counts each shard twice: for the document frequencies, and once the vocabulary is known. It
/// looks at `batches` only then, so its `add` merely notes the number of terms.
std::unique_ptr<TermCounter> make_sharded_counter(Device& device,
                                                  const std::vector<TermBatch>& batches);

/// In one piece, which stays on the device, if that fits.
Rows weigh_in_shards(Device& device, const Rows& counts, const Weighting& weighting);

}  // namespace lexatlas
