#pragma once

#include <string_view>

namespace lexatlas::opencl {

/// The text of kernels/<name>.cl, with its includes. Defined by cmake/EmbedKernels.cmake.
const char* source_of(std::string_view name);

}  // namespace lexatlas::opencl
