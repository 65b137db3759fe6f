#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "core/file.hpp"

// What the kernel and a scheduler say that a process may use.

namespace lexatlas {

/// A process's control groups, of version 1 or 2, and those above them: any may set a limit.
class ControlGroups {
public:
    /// `root` holds proc/ and sys/.
    explicit ControlGroups(const Path& root = "/");

    /// These are `SIZE_MAX` or thereabouts where there is no limit.
    [[nodiscard]] std::size_t cores() const;
    [[nodiscard]] std::size_t free_memory() const;

private:
    std::vector<Path> folders_;
};

/// The count that follows the word `name` in a file, or 0.
std::size_t count_after(const Path& path, std::string_view name);
/// Nothing if the environment's variable is unset, or no count.
std::optional<std::size_t> count_in_variable(const char* name);

}  // namespace lexatlas
