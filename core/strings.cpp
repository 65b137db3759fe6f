#include "core/strings.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <utility>

namespace lexatlas {

std::uint64_t hash_of(std::string_view bytes) {
    return XXH3_64bits(bytes.data(), bytes.size());
}

StringSet::StringSet(StringList strings)
    : strings_(std::move(strings)), slots_(std::bit_ceil(2 * strings_.size() + 16)) {
    for (Index number = 0; number < strings_.size(); ++number) {
        const std::uint32_t hash = hash_of(strings_[number]);
        slots_[slot_of(strings_[number], hash)] = {.hash = hash, .number = number};
    }
}

std::size_t StringSet::slot_of(std::string_view text, std::uint32_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
        const Slot& slot = slots_[at];
        if (slot.number == no_index || (slot.hash == hash && strings_[slot.number] == text)) {
            return at;
        }
    }
}

Index StringSet::insert(std::string_view text, std::uint64_t hash) {
    if (2 * size() >= slots_.size()) grow();
    Slot& slot = slots_[slot_of(text, hash)];
    if (slot.number == no_index) {
        slot = {.hash = static_cast<std::uint32_t>(hash), .number = static_cast<Index>(size())};
        strings_.push_back(text);
    }
    return slot.number;
}

void StringSet::grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (slot.number != no_index) slots_[slot_of(strings_[slot.number], slot.hash)] = slot;
    }
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view no_break_space = "\u00A0";
    const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
    while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break_space))) {
        text.remove_prefix(is_blank(text.front()) ? 1 : no_break_space.size());
    }
    while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space))) {
        text.remove_suffix(is_blank(text.back()) ? 1 : no_break_space.size());
    }
    return text;
}

std::string ascii_lower(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
    }
    return lower;
}

bool is_ascii(std::string_view text) {
    unsigned char bits = 0;
    for (const char c : text) bits |= static_cast<unsigned char>(c);
    return bits < 0x80;
}

std::string_view first_bytes(std::string_view text, std::size_t most_bytes) {
    if (text.size() <= most_bytes) return text;
    while (most_bytes > 0 && (text[most_bytes] & 0xC0) == 0x80) --most_bytes;
    return text.substr(0, most_bytes);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (std::size_t end = text.find(separator); end != std::string_view::npos;
         end = text.find(separator)) {
        pieces.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    pieces.push_back(text);
    return pieces;
}

std::optional<double> parse_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    double value = 0;
    const char* const last = text.data() + text.size();
    const auto [end, error] = fast_float::from_chars(std::to_address(text.begin()), last, value);
    if (error != std::errc{} || end != last || !std::isfinite(value)) return std::nullopt;
    return value;
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
    std::uint64_t value = 0;
    const char* const last = text.data() + text.size();
    const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value);
    if (error != std::errc{} || end != last) return std::nullopt;
    return value;
}

std::optional<std::size_t> parse_bytes(std::string_view text) {
    const std::string lower = ascii_lower(text);
    const std::size_t end = std::min(lower.find_first_not_of("0123456789."), lower.size());
    std::string_view unit = std::string_view(lower).substr(end);
    if (unit.ends_with('b')) unit.remove_suffix(unit.size() == 3 && unit[1] == 'i' ? 2 : 1);
    const std::size_t power = unit.empty() ? 0 : std::string_view(" kmgt").find(unit);
    const std::optional<double> number = parse_number(lower.substr(0, end));
    if (!number || unit.size() > 1 || power > 4) return std::nullopt;
    const double amount = std::ldexp(*number, 10 * static_cast<int>(power));
    if (amount > 0x1p62) return std::nullopt;
    return static_cast<std::size_t>(amount);
}

std::string counted(std::size_t count, std::string_view noun, std::string_view plural) {
    const auto number = fmt::group_digits(count);
    if (count == 1) return fmt::format("1 {}", noun);
    return plural.empty() ? fmt::format("{} {}s", number, noun)
                          : fmt::format("{} {}", number, plural);
}

std::string format_bytes(std::size_t bytes) {
    constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB"};
    auto amount = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; amount >= 1000 && unit + 1 < units.size(); ++unit) amount /= 1024;
    return fmt::format("{:.3g} {}", amount, units[unit]);
}

std::string printable(std::string_view text, std::size_t most_bytes) {
    std::string result(first_bytes(text, most_bytes));
    std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
    // U+0080 to U+009F are controls too.
    for (std::size_t at = 0; (at = result.find('\xC2', at)) != std::string::npos; ++at) {
        if ((result[at + 1] & 0xE0) == 0x80) result.replace(at, 2, " ");
    }
    return result.size() < text.size() ? result + "..." : result;
}

std::string quoted_list(std::span<const std::string> names) {
    constexpr std::size_t most = 12;
    std::string list;
    for (const std::string& name : names.first(std::min(names.size(), most))) {
        list += fmt::format("{}\"{}\"", list.empty() ? "" : ", ", printable(name, 40));
    }
    return names.size() > most ? fmt::format("{} and {} more", list, names.size() - most) : list;
}

}  // namespace lexatlas
