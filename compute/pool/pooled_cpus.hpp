#pragma once

#include <memory>

#include "compute/ops/device.hpp"
#include "core/team.hpp"

namespace lexatlas {

/// The CPUs of all ranks as one device, whose codebooks and partitions are spread over them. All
/// ranks must make the same calls on those. It is null, on every rank, unless there are several and
/// all are `willing`.
std::unique_ptr<Device> pool_cpus(Device& cpu, bool willing, Team& team);

/// Each rank gives its own documents, and to `learn_from` their sums by unit, which must come
/// before `rebuild`. Nothing is thinned. A rank builds and holds only its part of the terms.
std::unique_ptr<Codebook> make_pooled_codebook(const Rows& documents, std::size_t units,
                                               Team& team);

/// Each rank gives the same documents. The results are those of one process, to the bit.
std::unique_ptr<Partitions> make_pooled_partitions(const Rows& shares, std::size_t clusters,
                                                   std::span<const std::vector<Index>> starts,
                                                   Team& team);

}  // namespace lexatlas
