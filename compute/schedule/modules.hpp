#pragma once

#include <memory>
#include <string_view>

#include "compute/ops/backend.hpp"
#include "compute/options.hpp"
#include "core/journal.hpp"
#include "core/team.hpp"

namespace lexatlas {

/// From the module of that name beside the program. A `DeviceError` says why there is none.
std::unique_ptr<Backend> load_backend(DeviceKind kind);

/// The ranks that mpirun or srun started. Otherwise a team of one, and nothing of MPI is loaded.
std::shared_ptr<Team> join_team();
/// Where srun has started several tasks with no MPI. That is right if each has its own job.
void warn_of_lone_tasks(Journal& journal);

}  // namespace lexatlas
