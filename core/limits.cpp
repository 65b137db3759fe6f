#include "core/limits.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>

#include "core/buffer.hpp"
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

}  // namespace

// A line is "number:controllers:path". Version 2 names no controllers, and version 1 has a tree for
// each. A container sees its own group at the top of a tree, where the path leads nowhere.
ControlGroups::ControlGroups(const Path& root) {
    std::ifstream file(root / "proc/self/cgroup");
    for (std::string line; std::getline(file, line);) {
        const std::size_t first = line.find(':') + 1;
        const std::size_t last = line.find(":/", first);
        if (last == npos) continue;
        const std::string controllers = line.substr(first, last - first);
        std::vector<std::string_view> trees = split(controllers, ',');
        std::erase_if(trees,
                      [](std::string_view tree) { return tree != "cpu" && tree != "memory"; });
        if (controllers.empty()) trees = {""};
        for (const std::string_view tree : trees) {
            folders_.push_back(root / "sys/fs/cgroup" / tree);
            for (const Path& name : Path(line.substr(last + 2)))
                folders_.push_back(folders_.back() / name);
        }
    }
}

std::size_t ControlGroups::cores() const {
    std::size_t cores = SIZE_MAX;
    const auto limit = [&](std::optional<std::uint64_t> quota,
                           std::optional<std::uint64_t> period) {
        if (quota && period) cores = std::min(cores, divide_up(*quota, *period));
    };
    for (const Path& group : folders_) {
        limit(count_in(group / "cpu.max", 0), count_in(group / "cpu.max", 1));
        limit(count_in(group / "cpu.cfs_quota_us"), count_in(group / "cpu.cfs_period_us"));
    }
    return cores;
}

// Cached files count against a limit too, but give way.
std::size_t ControlGroups::free_memory() const {
    std::size_t bytes = SIZE_MAX;
    for (const Path& group : folders_) {
        for (const auto& [file, used] :
             {std::pair("memory.max", "anon"), std::pair("memory.limit_in_bytes", "total_rss")}) {
            if (const auto limit = count_in(group / file)) {
                const std::size_t taken = count_after(group / "memory.stat", used);
                bytes = std::min(bytes, *limit - std::min(*limit, taken));
            }
        }
    }
    return bytes;
}

std::size_t count_after(const Path& path, std::string_view name) {
    std::ifstream file(path);
    for (std::string word; file >> word;) {
        if (word == name && file >> word) return parse_count(word).value_or(0);
    }
    return 0;
}

std::optional<std::size_t> count_in_variable(const char* name) {
    const char* value = secure_getenv(name);
    return value ? parse_count(value) : std::nullopt;
}

}  // namespace lexatlas
