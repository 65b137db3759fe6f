#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/buffer.hpp"

namespace lexatlas {

inline constexpr std::size_t npos = std::string_view::npos;

/// Many short strings in one allocation.
struct StringList {
    std::string bytes{};
    std::vector<std::uint64_t> ends{};

    [[nodiscard]] std::size_t size() const { return ends.size(); }
    [[nodiscard]] bool empty() const { return ends.empty(); }
    std::string_view operator[](std::size_t i) const {
        const std::size_t first = i == 0 ? 0 : ends[i - 1];
        return {bytes.data() + first, ends[i] - first};
    }
    void push_back(std::string_view text) {
        bytes += text;
        ends.push_back(bytes.size());
    }
    void append(const StringList& other) {
        for (const auto end : other.ends) ends.push_back(bytes.size() + end);
        bytes += other.bytes;
    }
    [[nodiscard]] std::vector<std::string> items() const {
        std::vector<std::string> all(size());
        for (std::size_t i = 0; i < size(); ++i) all[i] = (*this)[i];
        return all;
    }
    void clear() {
        bytes.clear();
        ends.clear();
    }
    bool operator==(const StringList&) const = default;
    void serialize(auto& archive) { archive(bytes, ends); }
};

std::uint64_t hash_of(std::string_view bytes);

/// Numbers distinct strings in order of arrival.
class StringSet {
public:
    StringSet() = default;
    /// The strings must be distinct.
    explicit StringSet(StringList strings);

    /// The number of `text`, which is added if it is new.
    Index insert(std::string_view text) { return insert(text, hash_of(text)); }
    Index insert(std::string_view text, std::uint64_t hash);
    /// `no_index` if it is absent.
    [[nodiscard]] Index find(std::string_view text) const {
        return slots_[slot_of(text, hash_of(text))].number;
    }

    [[nodiscard]] const StringList& strings() const { return strings_; }
    [[nodiscard]] std::size_t size() const { return strings_.size(); }
    std::string_view operator[](std::size_t i) const { return strings_[i]; }

private:
    struct Slot {
        std::uint32_t hash = 0;
        Index number = no_index;
    };
    [[nodiscard]] std::size_t slot_of(std::string_view text, std::uint32_t hash) const;
    void grow();

    StringList strings_;
    std::vector<Slot> slots_ = std::vector<Slot>(16);
};

std::string_view trim(std::string_view text);
std::string ascii_lower(std::string_view text);
bool is_ascii(std::string_view text);

/// The whole characters of UTF-8 text that fit in so many bytes.
std::string_view first_bytes(std::string_view text, std::size_t most_bytes);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The whole of `text` as a finite number, or nothing.
std::optional<double> parse_number(std::string_view text);
std::optional<std::uint64_t> parse_count(std::string_view text);
/// A size such as "4096", "512M" or "1.5GiB", in which a K is 1,024.
std::optional<std::size_t> parse_bytes(std::string_view text);

/// "1 row", "12,000 rows".
std::string counted(std::size_t count, std::string_view noun, std::string_view plural = {});

/// "1.5 GiB".
std::string format_bytes(std::size_t bytes);

/// Users' text, fit for one line of a terminal: shortened, and without control characters.
std::string printable(std::string_view text, std::size_t most_bytes = 60);

/// `"a", "b", "c"`, for messages.
std::string quoted_list(std::span<const std::string> names);

}  // namespace lexatlas
