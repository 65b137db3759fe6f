#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "corpora/io/byte_stream.hpp"

namespace lexatlas {

/// All of a file's bytes, for formats whose index comes last. Copies share them.
struct WholeFile {
    std::string name{};
    std::string_view bytes{};
    std::shared_ptr<const void> owner{};

    static WholeFile of_file(const Path& path);
    static WholeFile of_memory(std::string name, std::string bytes);
    /// It shares them too.
    [[nodiscard]] RawBytes raw() const;
};

/// A file with no name on any disk, for libraries that take only paths.
class MemoryFile {
public:
    explicit MemoryFile(std::string_view bytes = {});
    [[nodiscard]] Path path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }

private:
    Descriptor file_;
};

}  // namespace lexatlas
