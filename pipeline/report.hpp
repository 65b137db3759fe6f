#pragma once

#include "compute/context.hpp"
#include "core/json.hpp"

namespace lexatlas {

/// What a job did: its stages, devices, objectives and memory, with the `options` in force.
Json job_report(const Context& context, Json options);

/// Each kind of device, with its description and free memory or the reason that it is missing.
Json list_devices(const ComputeOptions& options);

}  // namespace lexatlas
