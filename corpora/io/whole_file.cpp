#include "corpora/io/whole_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace lexatlas {

WholeFile WholeFile::of_file(const Path& path) {
    const auto mapped = std::make_shared<FileBytes>(path);
    return {.name = path, .bytes = mapped->view(), .owner = mapped};
}

WholeFile WholeFile::of_memory(std::string name, std::string bytes) {
    const auto held = std::make_shared<std::string>(std::move(bytes));
    return {.name = std::move(name), .bytes = *held, .owner = held};
}

RawBytes WholeFile::raw() const {
    RawBytes raw = RawBytes::of_memory(name, bytes);
    raw.read = [read = std::move(raw.read), keeper = owner] { return read(); };
    return raw;
}

MemoryFile::MemoryFile(std::string_view bytes) : file_(memfd_create("lexatlas", MFD_CLOEXEC)) {
    if (!file_.is_open()) throw_system_error("a file in memory", "make it");
    while (!bytes.empty()) {
        const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
        if (written < 0) throw_system_error("a file in memory", "write it");
        bytes.remove_prefix(written);
    }
}

}  // namespace lexatlas
