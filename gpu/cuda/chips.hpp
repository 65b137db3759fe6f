#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string>

#include "compute/ops/backend.hpp"

// What follows from a chip's figures. It needs no CUDA, so that any machine can test it.

namespace lexatlas::cuda {

/// As the driver gives them.
struct Chip {
    int capability;  ///< 86 for 8.6.
    int processors;
    int kilohertz;
    int memory_kilohertz;  ///< 0 where it shares the host's memory.
    int bus_bits;
    int floats_per_double;
    bool is_prohibited = false;
};

/// Versions are as CUDA counts them: 13010 for 13.1.
struct Build {
    std::span<const int> compiled;  ///< The capabilities that have machine code,
    std::span<const int> portable;  ///< and those that have PTX.
    int toolkit;
};

/// Machine code runs on later chips of its own generation. PTX runs on all later ones, but only a
/// driver as new as the toolkit can compile it.
inline std::string why_it_cannot_run(const Chip& chip, const Build& build, int driver) {
    if (chip.is_prohibited) return "its compute mode is \"prohibited\"";
    const auto precedes = [&](int capability) { return capability <= chip.capability; };
    const auto runs = [&](int capability) {
        return precedes(capability) && capability / 10 == chip.capability / 10;
    };
    if (std::ranges::any_of(build.compiled, runs)) return {};
    const std::string rebuild = fmt::format("build with CUDAARCHS={}", chip.capability);
    if (std::ranges::none_of(build.portable, precedes)) {
        constexpr int oldest = 75;
        return chip.capability < oldest ? "it is older than compute capability 7.5"
                                        : "this build has no code for it; " + rebuild;
    }
    if (driver >= build.toolkit) return {};
    return fmt::format("it needs a driver for CUDA {}.{}; install that, or {}",
                       build.toolkit / 1000, build.toolkit % 1000 / 10, rebuild);
}

/// Beside the H100, on which each stage's `Work` was measured. Most kernels are bound by memory or
/// by the processors' caches, so the lesser of those two ratios counts.
inline Hardware::Strength strength_of(const Chip& chip) {
    const double cycles = 1.0 * chip.processors * chip.kilohertz / (132 * 1'980'000.0);
    const double bytes = 1.0 * chip.memory_kilohertz * chip.bus_bits / (2'619'000.0 * 5120);
    const double single = bytes > 0 ? std::min(cycles, bytes) : cycles / 4;
    return {.single = single, .doubles = std::min(single, cycles * 2 / chip.floats_per_double)};
}

}  // namespace lexatlas::cuda
