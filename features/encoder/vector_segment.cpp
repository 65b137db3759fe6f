#include "features/encoder/vector_segment.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <random>
#include <utility>

#include "core/strings.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t record_key_offset = sizeof(std::uint64_t);
constexpr std::size_t record_row_offset = record_key_offset + sizeof(TextKey);
/// Records pass through a buffer that stays in the processor's cache.
constexpr std::size_t records_at_once = 256;

std::string segment_name(const SegmentName& name, std::uint64_t random) {
    return fmt::format("{:016x}-{:016x}-{}.{}", name.owner, random, name.count,
                       name.finished ? "vectors" : "part");
}

bool append_to_segment(const Descriptor& file, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(file.get(), bytes.data(), bytes.size());
        if (written < 0) return false;
        bytes = bytes.subspan(written);
    }
    return true;
}

/// Not mapped, since a file that is cut short under a mapping kills the process.
bool read_from_segment(const Descriptor& file, std::size_t offset, void* bytes, std::size_t size) {
    return std::cmp_equal(pread(file.get(), bytes, size, static_cast<off_t>(offset)), size);
}

}  // namespace

TextKey key_of(std::string_view text) {
    const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
    return {hash.low64, hash.high64};
}

std::optional<SegmentName> parse_segment_name(const std::string& name) {
    if (name.size() < 35) return std::nullopt;
    SegmentName parsed{.owner = 0, .count = 0, .finished = name.ends_with(".vectors")};
    std::uint64_t random = 0;
    Index count = 0;
    std::from_chars(name.data(), name.data() + 16, parsed.owner, 16);
    std::from_chars(name.data() + 17, name.data() + 33, random, 16);
    std::from_chars(name.data() + 34, name.data() + name.size(), count);
    parsed.count = count;
    return count > 0 && segment_name(parsed, random) == name ? std::optional(parsed) : std::nullopt;
}

void touch_segment(const Path& path) {
    // The time is given, since the file system's own clock ticks in milliseconds.
    std::error_code ignored;
    last_write_time(path, std::filesystem::file_time_type::clock::now(), ignored);
}

SegmentFormat::SegmentFormat(const std::string& encoder, std::size_t width)
    : owner_(hash_of(fmt::format("layout 1, {}, {}", encoder, width))), width_(width) {}

std::size_t SegmentFormat::record_bytes() const {
    return record_row_offset + row_bytes();
}

std::uint64_t SegmentFormat::checksum(const char* record) const {
    return XXH3_64bits(record + record_key_offset, record_bytes() - record_key_offset) ^ owner_;
}

std::error_code SegmentFormat::write(const Path& folder, std::span<const TextKey> keys,
                                     std::span<const std::int16_t> rows) const {
    std::random_device entropy;
    const std::uint64_t random = std::uniform_int_distribution<std::uint64_t>()(entropy);
    const auto path = [&](bool finished) {
        return folder /
               segment_name({.owner = owner_, .count = keys.size(), .finished = finished}, random);
    };
    const Path part = path(false);
    // For the user alone, since vectors give away much of their texts.
    const Descriptor file(open(part.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file.is_open()) return {errno, std::generic_category()};

    Buffer<KeyTag> tags(keys.size());
    std::ranges::transform(keys, tags.begin(), tag_of);
    Buffer<char> records(std::min(records_at_once, keys.size()) * record_bytes());
    bool sound = append_to_segment(file, std::as_bytes(std::span(tags)));
    for (std::size_t first = 0; sound && first < keys.size(); first += records_at_once) {
        char* record = records.data();
        for (std::size_t i = first; i < std::min(first + records_at_once, keys.size()); ++i) {
            std::memcpy(record + record_key_offset, &keys[i], sizeof(TextKey));
            std::memcpy(record + record_row_offset, &rows[i * width_], row_bytes());
            const std::uint64_t sum = checksum(record);
            std::memcpy(record, &sum, sizeof sum);
            record += record_bytes();
        }
        sound = append_to_segment(file, std::as_bytes(std::span(records.data(), record)));
    }
    // No fsync: the checksums catch what a power cut leaves. Another process may have dropped the
    // file to make room, which is no fault.
    if (sound) touch_segment(part);
    if (sound && (rename(part.c_str(), path(true).c_str()) == 0 || errno == ENOENT)) return {};
    const std::error_code failure(errno, std::generic_category());
    unlink(part.c_str());
    return failure;
}

SegmentFormat::Reading SegmentFormat::read_tags(const Path& path, std::size_t count,
                                                Buffer<KeyTag>& tags) const {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.is_open()) return Reading::unreadable;
    if (std::cmp_not_equal(lseek(file.get(), 0, SEEK_END), count * entry_bytes())) {
        return Reading::damaged;
    }
    tags.resize(count);
    if (read_from_segment(file, 0, tags.data(), count * sizeof(KeyTag))) return Reading::sound;
    tags.clear();
    return Reading::damaged;
}

SegmentFormat::Reading SegmentFormat::read(const Path& path, std::size_t count,
                                           std::span<const Index> numbers,
                                           const Taker& take) const {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.is_open()) return Reading::unreadable;
    Buffer<char> records(std::min(records_at_once, numbers.size()) * record_bytes());
    for (std::size_t place = 0; place < numbers.size();) {
        // Texts tend to come back in the order in which they were stored.
        std::size_t run = 1;
        while (run < records_at_once && place + run < numbers.size() &&
               numbers[place + run] == numbers[place] + run) {
            ++run;
        }
        const std::size_t offset = count * sizeof(KeyTag) + numbers[place] * record_bytes();
        if (!read_from_segment(file, offset, records.data(), run * record_bytes())) {
            return Reading::damaged;
        }
        for (std::size_t i = 0; i < run; ++i, ++place) {
            const char* record = &records[i * record_bytes()];
            std::uint64_t sum = 0;
            TextKey key{};
            std::memcpy(&sum, record, sizeof sum);
            std::memcpy(&key, record + record_key_offset, sizeof key);
            if (sum != checksum(record)) return Reading::damaged;
            take(key, record + record_row_offset);
        }
    }
    return Reading::sound;
}

}  // namespace lexatlas
