#include "compute/schedule/modules.hpp"

#include <cstdlib>

#include "core/modules.hpp"
#include "core/names.hpp"
#include "core/strings.hpp"

namespace lexatlas {

namespace {

std::size_t count_in(const char* variable) {
    const char* value = secure_getenv(variable);
    return value ? parse_count(value).value_or(0) : 0;
}

}  // namespace

std::shared_ptr<Team> join_team() {
    const bool by_slurm =
        secure_getenv("PMIX_RANK") != nullptr && count_in("SLURM_STEP_NUM_TASKS") > 1;
    if (count_in("OMPI_COMM_WORLD_SIZE") <= 1 && !by_slurm) return std::make_shared<Team>();
    return std::shared_ptr<Team>(
        reinterpret_cast<MakeTeam*>(load_module("mpi", "lexatlas_team"))());
}

std::unique_ptr<Backend> load_backend(DeviceKind kind) {
    return std::unique_ptr<Backend>(
        reinterpret_cast<MakeBackend*>(load_module(name_of(kind), "lexatlas_backend"))());
}

}  // namespace lexatlas
