#pragma once

#include <cstddef>

#include "core/buffer.hpp"

// The sizes that host code and kernels agree on. The kernels have them as macros, in capitals.

namespace lexatlas::opencl {

/// The items of every work-group.
inline constexpr std::size_t group_size = 256;
/// A team is so many consecutive items that share a row. They need not run in step.
inline constexpr std::size_t team_size = 32;
/// The values that an item loads before it uses any, so that their latencies overlap.
inline constexpr std::size_t held = 8;
/// The columns of a kernel table whose cosines a group sums in local memory.
inline constexpr std::size_t band_columns = 6144;
/// The local memory that a kernel may use, which is what OpenCL 1.2 promises.
inline constexpr std::size_t local_bytes = std::size_t{32} << 10;

/// How many work-groups a kernel runs as.
struct Groups {
    std::size_t count;
};

constexpr Groups group_per(std::size_t things) {
    return {things};
}

constexpr Groups item_per(std::size_t things) {
    return {divide_up(things, group_size)};
}

constexpr Groups team_per(std::size_t things) {
    return item_per(things * team_size);
}

}  // namespace lexatlas::opencl
