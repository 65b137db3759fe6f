#pragma once

#include <memory>

#include "compute/ops/device.hpp"

namespace lexatlas {

/// Such as "16 threads, AVX2".
std::string cpu_description();

/// All threads of this process, with the widest SIMD that the processor has.
/// `memory` is its budget in bytes, or 0 for most of what is free.
std::unique_ptr<Device> make_cpu_device(std::size_t memory = 0);

}  // namespace lexatlas
