#include "compute/mpi/binding.hpp"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#ifdef LEXATLAS_PMIX
#include <pmix.h>
#endif

namespace lexatlas {
namespace {

/// Version 4 passes the user's wishes on in the environment.
bool open_mpi_4_chose() {
    return secure_getenv("OMPI_MCA_orte_bound_at_launch") != nullptr &&
           secure_getenv("OMPI_MCA_hwloc_base_binding_policy") == nullptr &&
           secure_getenv("OMPI_MCA_rmaps_base_mapping_policy") == nullptr;
}

#ifdef LEXATLAS_PMIX
std::string policy_of_job(const char* key) {
    pmix_proc_t job{};
    const char* name = secure_getenv("PMIX_NAMESPACE");
    std::string_view(name ? name : "").copy(static_cast<char*>(job.nspace), PMIX_MAX_NSLEN);
    job.rank = PMIX_RANK_WILDCARD;
    pmix_value_t* value = nullptr;  // Left for the end of the process to free.
    if (PMIx_Get(&job, key, nullptr, 0, &value) != PMIX_SUCCESS || value->type != PMIX_STRING)
        return {};
    return value->data.string;  // NOLINT(*-union-access)
}

/// Version 5 tells only through PMIx. Its own choice of binding is "if supported", but so is that
/// which follows from a list of cores or from `--map-by slot:PE=n`.
bool open_mpi_5_chose() {
    if (!secure_getenv("PRTE_LAUNCHED")) return false;
    const std::string mapping = policy_of_job(PMIX_MAPBY);
    return policy_of_job(PMIX_BINDTO).find("IF-SUPPORTED") != std::string::npos &&
           !mapping.starts_with("PE-LIST") && !mapping.starts_with("BYSLOT");
}
#else
bool open_mpi_5_chose() {
    return false;
}
#endif

}  // namespace

void undo_default_binding() {
    cpu_set_t cores;
    if ((open_mpi_4_chose() || open_mpi_5_chose()) &&
        sched_getaffinity(getppid(), sizeof cores, &cores) == 0)
        sched_setaffinity(0, sizeof cores, &cores);
}

}  // namespace lexatlas
