#pragma once

#include <cstddef>

#include "core/file.hpp"

// What this process may really use, control groups and other programs considered.

namespace lexatlas {

std::size_t available_cores();
std::size_t available_memory();
std::size_t peak_memory();

/// The folder of the running program, or of the shared library if this is its copy.
Path program_folder();

}  // namespace lexatlas
