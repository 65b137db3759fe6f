#pragma once

#include <memory>

#include "compute/device.hpp"
#include "compute/options.hpp"

namespace lexatlas {

/// Loads the module for an accelerator, from beside the program, and starts its device.
/// A `DeviceError` says why there is none.
std::unique_ptr<Device> open_module(DeviceKind kind, std::size_t memory);

}  // namespace lexatlas
