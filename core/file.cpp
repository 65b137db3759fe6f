#include "core/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "core/error.hpp"

namespace lexatlas {

void throw_system_error(const Path& path, std::string_view action) {
    const std::string reason = std::generic_category().message(errno);
    throw Error(fmt::format("{}: cannot {}: {}", path.string(), action, reason));
}

Descriptor::~Descriptor() {
    if (is_open()) close(number_);
}

Descriptor open_for_reading(const Path& path) {
    Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.is_open()) throw_system_error(path, "open it");
    return file;
}

FileBytes::FileBytes(const Path& path) {
    const Descriptor file = open_for_reading(path);
    struct stat status{};
    if (fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0) {
        const std::size_t size = status.st_size;
        void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file.get(), 0);
        if (memory == MAP_FAILED) throw_system_error(path, "read it");
        owner_ = std::shared_ptr<void>(memory, [size](void* mapped) { munmap(mapped, size); });
        view_ = {static_cast<const char*>(memory), size};
        return;
    }
    const auto bytes = std::make_shared<std::string>();
    std::array<char, 16384> block{};
    while (const ssize_t count = read(file.get(), block.data(), block.size())) {
        if (count < 0) throw_system_error(path, "read it");
        bytes->append(block.data(), count);
    }
    view_ = *bytes;
    owner_ = bytes;
}

}  // namespace lexatlas
