#pragma once

#include "compute/schedule/roster.hpp"

namespace lexatlas {

/// Leaves only the ranks that see the same GPUs to deal them out. Numbers do not tell: where a
/// scheduler hides the others' GPUs, each rank knows its own as number 0. So this asks the driver
/// for their PCI ids. All ranks must call it, before their rosters are made.
void seat_at_gpus(Team& team, const ComputeOptions& options, const Roster::LoadBackend& load);

}  // namespace lexatlas
