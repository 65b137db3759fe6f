#pragma once

#include <memory>
#include <string_view>

#include "compute/backend.hpp"
#include "compute/options.hpp"

namespace lexatlas {

/// The function `symbol` of the module `name`, which is loaded from beside the program. A
/// `DeviceError` says why there is none.
void* load_module(std::string_view name, const char* symbol);

std::unique_ptr<Backend> load_backend(DeviceKind kind);

}  // namespace lexatlas
