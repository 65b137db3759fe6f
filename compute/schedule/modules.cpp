#include "compute/schedule/modules.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "core/error.hpp"
#include "core/modules.hpp"
#include "core/names.hpp"
#include "core/strings.hpp"

namespace lexatlas {

namespace {

std::size_t count_in(const char* variable) {
    const char* value = secure_getenv(variable);
    return value ? parse_count(value).value_or(0) : 0;
}

/// A driver's threads and mappings do not come through a fork, and a child that used it would hang.
void claim_for_this_process(DeviceKind kind) {
    static std::array<std::atomic<pid_t>, names_of(DeviceKind{}).size()> owners{};
    pid_t owner = 0;
    if (owners.at(static_cast<std::size_t>(kind)).compare_exchange_strong(owner, getpid()) ||
        owner == getpid())
        return;
    throw DeviceError(fmt::format(
        "a forked process cannot use {} once its parent has looked for it, so spawn the process",
        name_of(kind)));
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
    claim_for_this_process(kind);
    return std::unique_ptr<Backend>(
        reinterpret_cast<MakeBackend*>(load_module(name_of(kind), "lexatlas_backend"))());
}

}  // namespace lexatlas
