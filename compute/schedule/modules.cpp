#include "compute/schedule/modules.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/modules.hpp"
#include "core/names.hpp"

namespace lexatlas {
namespace {

/// How many ranks a launcher has started, and the module that can speak to it.
struct Launch {
    std::size_t ranks = 1;
    std::string_view module{};
};

std::size_t slurm_tasks() {
    return count_in_variable("SLURM_STEP_NUM_TASKS").value_or(1);
}

/// An mpirun within a Slurm job starts its daemons as a step, so its own word comes first.
Launch find_launch() {
    if (const auto ranks = count_in_variable("OMPI_COMM_WORLD_SIZE"))
        return {.ranks = *ranks, .module = "mpi"};
    if (const auto ranks = count_in_variable("PMI_SIZE"))
        return {.ranks = *ranks, .module = "mpich"};
    if (count_in_variable("PMIX_RANK")) return {.ranks = slurm_tasks(), .module = "mpi"};
    return {};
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
    const Launch launch = find_launch();
    if (launch.ranks <= 1) return std::make_shared<Team>();
    std::shared_ptr<Team> team(
        reinterpret_cast<MakeTeam*>(load_module(launch.module, "lexatlas_team"))());
    if (team->size() != launch.ranks) {
        throw Error(
            fmt::format("{} ranks were started, but MPI joined {}; use the launcher of the MPI "
                        "that {}.so loads",
                        launch.ranks, team->size(), launch.module));
    }
    return team;
}

void warn_of_lone_tasks(Journal& journal) {
    if (!find_launch().module.empty() || slurm_tasks() <= 1 ||
        count_in_variable("SLURM_PROCID") != std::size_t{0})
        return;
    journal.warn(fmt::format(
        "each of srun's {} tasks runs a whole job; to share one, add --mpi=pmix or --mpi=pmi2",
        slurm_tasks()));
}

std::unique_ptr<Backend> load_backend(DeviceKind kind) {
    claim_for_this_process(kind);
    return std::unique_ptr<Backend>(
        reinterpret_cast<MakeBackend*>(load_module(name_of(kind), "lexatlas_backend"))());
}

}  // namespace lexatlas
