#pragma once

#include <string_view>

namespace lexatlas {

/// The address of `symbol` in lib/lexatlas/<name>.so. A `DeviceError` says why there is none.
void* load_module(std::string_view name, const char* symbol);

}  // namespace lexatlas
