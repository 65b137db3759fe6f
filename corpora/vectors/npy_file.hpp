#pragma once

#include <string>
#include <string_view>

namespace lexatlas {

/// What stands before an array's items in a .npy file. `type` and `shape` are in NumPy's notation.
std::string npy_header(std::string_view type, std::string_view shape);

}  // namespace lexatlas
