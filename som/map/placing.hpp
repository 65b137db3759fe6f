#pragma once

#include "compute/schedule/coordinator.hpp"

namespace lexatlas {

/// `MapOps::place` on any devices, each taking as many of the documents at a time as it has room
/// for. Every document has a group. `copied`: they lie on the host, which slows an accelerator.
Matches place_in_shards(std::string_view stage, const Rows& documents,
                        const std::shared_ptr<const SparseCodebook>& codebook,
                        const Attraction& attraction, bool copied, Coordinator& coordinator);

}  // namespace lexatlas
