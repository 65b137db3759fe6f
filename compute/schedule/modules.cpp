#include "compute/schedule/modules.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "core/error.hpp"
#include "core/host.hpp"
#include "core/names.hpp"
#include "core/strings.hpp"

namespace lexatlas {

namespace {

void* load_module(std::string_view name, const char* symbol) {
    const Path path =
        (program_folder() / fmt::format("../lib/lexatlas/{}.so", name)).lexically_normal();
    if (!std::filesystem::exists(path)) {
        throw DeviceError(
            fmt::format("this build has no {} module; install its toolkit and rebuild", name));
    }
    // Never closed: all that it makes or throws runs the module's code.
    void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = module ? dlsym(module, symbol) : nullptr;
    if (!entry) throw DeviceError(dlerror());  // NOLINT(concurrency-mt-unsafe): glibc's is safe.
    return entry;
}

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
