#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <system_error>

#include "core/buffer.hpp"
#include "core/file.hpp"
#include "features/encoder/vector_cache.hpp"

// The files of the vector cache. A segment never changes once it has its name,
// OWNER-RANDOM-COUNT.vectors. It holds COUNT tags, so that a search reads 4 bytes for each vector,
// and then COUNT records: a checksum, the key and the row. A damaged tag can only hide its record.

namespace lexatlas {

using KeyTag = std::uint32_t;

inline KeyTag tag_of(const TextKey& key) {
    return static_cast<KeyTag>(key[0]);
}

struct SegmentName {
    std::uint64_t owner;
    std::size_t count;
    /// Otherwise it is being written, or its writer died.
    bool finished;
};

/// Nothing for a file that is not ours.
std::optional<SegmentName> parse_segment_name(const std::string& name);

/// Reads and writes the segments of one encoder, from any thread.
class SegmentFormat {
public:
    enum class Reading : std::uint8_t { sound, unreadable, damaged };
    using Taker = std::function<void(const TextKey& key, const char* row)>;

    SegmentFormat(const std::string& encoder, std::size_t width);

    [[nodiscard]] std::uint64_t owner() const { return owner_; }
    [[nodiscard]] std::size_t width() const { return width_; }
    [[nodiscard]] std::size_t row_bytes() const { return width_ * sizeof(std::int16_t); }
    /// What one vector adds to a segment.
    [[nodiscard]] std::size_t entry_bytes() const { return sizeof(KeyTag) + record_bytes(); }

    [[nodiscard]] std::error_code write(const Path& folder, std::span<const TextKey> keys,
                                        std::span<const std::int16_t> rows) const;
    /// `count` is what the segment's name says.
    [[nodiscard]] Reading read_tags(const Path& path, std::size_t count,
                                    Buffer<KeyTag>& tags) const;
    /// Hands over the records of these numbers, up to the first whose checksum is wrong.
    [[nodiscard]] Reading read(const Path& path, std::size_t count, std::span<const Index> numbers,
                               const Taker& take) const;

private:
    [[nodiscard]] std::size_t record_bytes() const;
    [[nodiscard]] std::uint64_t checksum(const char* record) const;

    std::uint64_t owner_;
    std::size_t width_;
};

/// Marks a segment as used now.
void touch_segment(const Path& path);

}  // namespace lexatlas
