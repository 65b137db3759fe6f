#include "features/encoder/hub_cache.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <fstream>

#include "core/output_file.hpp"
#include "core/strings.hpp"
#include "features/encoder/digest.hpp"
#include "features/encoder/environment.hpp"

namespace lexatlas {
namespace {

Path hub_cache_root() {
    const std::optional<Path> named = path_variable({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"});
    return named ? *named : hub_home() / "hub";
}

bool try_to_write(const Path& path, std::string_view bytes) {
    try {
        OutputFile file(path);
        file.write(bytes);
        file.commit();
        return true;
    } catch (const std::runtime_error&) {
        return false;
    }
}

}  // namespace

Path hub_home() {
    const std::optional<Path> named = path_variable({"HF_HOME"});
    return named ? *named : user_cache_folder() / "huggingface";
}

bool is_hub_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '-' || c == '.';
}

bool is_hub_name(std::string_view name) {
    const auto is_sound = [](std::string_view part) {
        return !part.empty() && part.size() <= 96 && std::ranges::all_of(part, is_hub_letter) &&
               part.find_first_not_of("-.") == 0 && part.find_last_not_of("-.") == part.size() - 1;
    };
    const std::vector<std::string_view> parts = split(name, '/');
    return parts.size() == 2 && std::ranges::all_of(parts, is_sound) && name.find("--") == npos &&
           name.find("..") == npos;
}

HubCache::HubCache(const std::string& model)
    : root_(hub_cache_root()),
      folder_(root_ / ("models--" + std::string(model).replace(model.find('/'), 1, "--"))) {}

std::string HubCache::main_commit() const {
    std::string commit;
    std::ifstream(folder_ / "refs/main") >> commit;
    return is_git_name(commit) ? commit : "";
}

std::optional<Path> HubCache::find(const std::string& commit, const std::string& file) const {
    const Path path = folder_ / "snapshots" / commit / file;
    std::error_code ignored;
    return is_regular_file(path, ignored) ? std::optional(path) : std::nullopt;
}

bool HubCache::is_absent(const std::string& commit, const std::string& file) const {
    std::error_code ignored;
    return is_regular_file(folder_ / ".no_exist" / commit / file, ignored);
}

bool HubCache::holds_any(const std::string& commit, std::string_view extension) const {
    std::error_code ignored;
    return std::ranges::any_of(
        std::filesystem::recursive_directory_iterator(folder_ / "snapshots" / commit, ignored),
        [&](const Path& path) {
            return path.extension() == extension && is_regular_file(path, ignored);
        });
}

void HubCache::record_main(const std::string& commit) const {
    try_to_write(folder_ / "refs/main", commit);
}

void HubCache::record_absence(const std::string& commit, const std::string& file) const {
    try_to_write(folder_ / ".no_exist" / commit / file, "");
}

Descriptor HubCache::try_lock(const std::string& digest) const {
    const Path path = root_ / ".locks" / folder_.filename() / (digest + ".lock");
    create_directories(path.parent_path());
    Descriptor lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!lock.is_open()) throw std::system_error(errno, std::generic_category());
    // Where a file system has no locks, the digest still keeps a garbled download out.
    if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return Descriptor();
    return lock;
}

Path HubCache::link(const std::string& commit, const std::string& file,
                    const std::string& digest) const {
    Path path = folder_ / "snapshots" / commit / file;
    create_directories(path.parent_path());
    if (is_regular_file(path)) return path;
    // The link to a blob that was deleted may still be there.
    std::filesystem::remove(path);
    create_symlink(blob(digest).lexically_relative(path.parent_path()), path);
    return path;
}

}  // namespace lexatlas
