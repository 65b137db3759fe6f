#include "core/host.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include <dlfcn.h>
#include <link.h>
#include "core/strings.hpp"

namespace lexatlas {
namespace {

/// The `position`th word of a file as a count; nothing for "max", "-1" or a missing file.
std::optional<std::uint64_t> count_in(const Path& path, int position = 0) {
    std::ifstream file(path);
    std::string word;
    for (int i = 0; i <= position; ++i) file >> word;
    return file ? parse_count(word) : std::nullopt;
}

/// The count that follows the word `name` in a file.
std::uint64_t count_after(const Path& path, std::string_view name) {
    std::ifstream file(path);
    for (std::string word; file >> word;) {
        if (word == name && file >> word) return parse_count(word).value_or(0);
    }
    return 0;
}

/// This process's control group (version 2) and those above it: any of them may set a limit.
std::vector<Path> control_groups() {
    std::vector<Path> groups{"/sys/fs/cgroup"};
    std::ifstream file("/proc/self/cgroup");
    for (std::string line; std::getline(file, line);) {
        if (!line.starts_with("0::/")) continue;
        for (const Path& name : Path(line.substr(4))) groups.push_back(groups.back() / name);
    }
    return groups;
}

}  // namespace

std::size_t available_cores() {
    cpu_set_t allowed;
    std::size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : sysconf(_SC_NPROCESSORS_ONLN);
    for (const Path& group : control_groups()) {
        const auto quota = count_in(group / "cpu.max", 0);
        const auto period = count_in(group / "cpu.max", 1);
        if (quota && period) cores = std::min(cores, divide_up(*quota, *period));
    }
    return std::max<std::size_t>(cores, 1);
}

std::size_t available_memory() {
    std::size_t bytes = count_after("/proc/meminfo", "MemAvailable:") * 1024;
    for (const Path& group : control_groups()) {
        if (const auto limit = count_in(group / "memory.max")) {
            // Cached files count against the limit too, but give way.
            const std::size_t used = count_after(group / "memory.stat", "anon");
            bytes = std::min(bytes, *limit - std::min(*limit, used));
        }
    }
    return bytes;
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

Path program_folder() {
    Dl_info symbol{};
    void* found = nullptr;
    dladdr1(reinterpret_cast<void*>(&program_folder), &symbol, &found, RTLD_DL_LINKMAP);
    const Path library = static_cast<const link_map*>(found)->l_name;  // Empty for the program.
    return canonical(library.empty() ? "/proc/self/exe" : library).parent_path();
}

}  // namespace lexatlas
