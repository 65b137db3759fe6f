#pragma once

#include <memory>
#include <string_view>

#include "compute/ops/backend.hpp"
#include "compute/options.hpp"
#include "core/team.hpp"

namespace lexatlas {

/// From the module of that name beside the program. A `DeviceError` says why there is none.
std::unique_ptr<Backend> load_backend(DeviceKind kind);

/// The ranks that mpirun or srun started. Otherwise a team of one, and nothing of MPI is loaded.
std::shared_ptr<Team> join_team();

}  // namespace lexatlas
