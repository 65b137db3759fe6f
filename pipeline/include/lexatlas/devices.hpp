#pragma once

#include <string>

namespace lexatlas {

/// What `lexatlas devices --json` prints.
[[gnu::visibility("default")]] std::string describe_devices();

}  // namespace lexatlas
