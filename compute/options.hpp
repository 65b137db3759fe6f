#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

namespace lexatlas {

/// Each but the first is the name of a module. `auto` prefers them in this order.
enum class DeviceKind : std::uint8_t { cpu, cuda, opencl };

constexpr auto names_of(DeviceKind /*kind*/) {
    return std::to_array<std::string_view>({"cpu", "cuda", "opencl"});
}

struct ComputeOptions {
    /// The devices that may be used, all of which must exist. Empty: whichever finishes sooner.
    std::vector<DeviceKind> devices{};
    /// 0: the cores that this process may use.
    std::size_t threads = 0;
    /// Working memory per device, in bytes. 0: most of what is free.
    std::size_t memory = 0;
    std::uint64_t seed = 1;
    /// A folder in which `train` and `cluster` keep finished work, and from which they carry on.
    std::filesystem::path checkpoint{};
};

}  // namespace lexatlas
