#pragma once

#include <cstddef>

// Past these, an input is refused. docs/inputs.md lists them.

namespace lexatlas {

/// One record or one document, once decompressed.
inline constexpr std::size_t max_record_bytes = std::size_t{256} << 20;

/// Compressed data may grow by this factor, once it is past `max_record_bytes`.
inline constexpr std::size_t max_expansion = 1000;

}  // namespace lexatlas
