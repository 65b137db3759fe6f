#include "corpora/vectors/npy_file.hpp"

#include <fmt/format.h>

namespace lexatlas {

std::string npy_header(std::string_view type, std::string_view shape) {
    constexpr std::string_view magic("\x93NUMPY\x01\x00", 8);
    constexpr std::size_t header_bytes = 128;
    const std::size_t length = header_bytes - magic.size() - 2;
    return fmt::format(
        "{}{:c}{:c}{:<{}}\n", magic, length, 0,
        fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", type, shape),
        length - 1);
}

}  // namespace lexatlas
