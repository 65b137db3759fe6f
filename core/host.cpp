#include "core/host.hpp"

#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include <dlfcn.h>
#include <link.h>
#include "core/limits.hpp"

namespace lexatlas {
std::size_t available_cores() {
    cpu_set_t allowed;
    std::size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : sysconf(_SC_NPROCESSORS_ONLN);
    cores = std::min(
        {cores, ControlGroups().cores(), count_in_variable("SLURM_CPUS_ON_NODE").value_or(cores)});
    return std::max<std::size_t>(cores, 1);
}

std::size_t cores_for_one_of(std::size_t ranks) {
    const std::size_t share = available_cores() / ranks;
    return std::max<std::size_t>(
        std::min(share, count_in_variable("SLURM_CPUS_PER_TASK").value_or(share)), 1);
}

std::size_t available_memory() {
    return std::min(count_after("/proc/meminfo", "MemAvailable:") * 1024,
                    ControlGroups().free_memory());
}

std::size_t peak_memory() {
    return count_after("/proc/self/status", "VmHWM:") * 1024;
}

void release_pages(std::string_view bytes) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    void* first = const_cast<char*>(bytes.data());  // NOLINT(*-const-cast)
    std::size_t size = bytes.size();
    if (std::align(page, page, first, size)) madvise(first, size / page * page, MADV_DONTNEED);
}

void release_freed_memory() {
    malloc_trim(0);
}

Path program_folder() {
    Dl_info symbol{};
    void* found = nullptr;
    dladdr1(reinterpret_cast<void*>(&program_folder), &symbol, &found, RTLD_DL_LINKMAP);
    const Path library = static_cast<const link_map*>(found)->l_name;  // Empty for the program.
    return canonical(library.empty() ? "/proc/self/exe" : library).parent_path();
}

}  // namespace lexatlas
