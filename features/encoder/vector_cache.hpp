#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/journal.hpp"

namespace lexatlas {

using TextKey = std::array<std::uint64_t, 2>;

TextKey key_of(std::string_view text);

/// Encoded vectors on disk, in the folder LEXATLAS_CACHE and within LEXATLAS_CACHE_SIZE. Processes
/// may share the folder. No fault of the disk fails a job. One call at a time.
class VectorCache {
public:
    /// `encoder` is a hexadecimal digest of all that decides the vectors.
    VectorCache(const std::string& encoder, std::size_t width, Journal& journal);

    /// Fills the rows (keys x width) of the keys that it has, and returns a flag for each key.
    std::vector<std::uint8_t> look_up(std::span<const TextKey> keys, std::span<std::int16_t> rows);
    void store(std::span<const TextKey> keys, std::span<const std::int16_t> rows);

private:
    class Shelf;
    /// Null where the cache is turned off.
    std::shared_ptr<Shelf> shelf_;
};

}  // namespace lexatlas
