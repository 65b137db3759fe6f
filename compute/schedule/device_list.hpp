#pragma once

#include "compute/options.hpp"

namespace lexatlas {

/// The distinct kinds in a list such as "cpu,cuda", or none for "auto". `what` is the option that
/// the list was given for.
std::vector<DeviceKind> parse_devices(std::string_view list, std::string_view what);

}  // namespace lexatlas
