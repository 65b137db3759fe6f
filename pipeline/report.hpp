#pragma once

#include "compute/context.hpp"
#include "core/json.hpp"

namespace lexatlas {

/// What a job did: its stages, devices, objectives and memory, with the `options` in force.
/// All ranks call it, and the leader's covers them all.
Json job_report(Context& context, Json options);
/// The leader passes on the warnings that only other ranks have had.
void gather_warnings(Context& context);

/// Each device, with what `auto` does with it, and why each missing kind is missing.
Json list_devices(const ComputeOptions& options);

}  // namespace lexatlas
