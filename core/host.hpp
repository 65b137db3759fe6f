#pragma once

#include <cstddef>
#include <string_view>

#include "core/file.hpp"

// What this process may really use, control groups and other programs considered.

namespace lexatlas {

std::size_t available_cores();
/// For one of so many ranks that share those, and no more than Slurm's `--cpus-per-task`.
std::size_t cores_for_one_of(std::size_t ranks);
std::size_t available_memory();
std::size_t peak_memory();

/// Gives the whole pages among these bytes back to the system. They must not be read again.
void release_pages(std::string_view bytes);

/// Gives back what the allocator has kept for reuse.
void release_freed_memory();

/// The folder of the running program, or of the shared library if this is its copy.
Path program_folder();

}  // namespace lexatlas
