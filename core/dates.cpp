#include "core/dates.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include "core/parallel.hpp"

namespace lexatlas {
namespace {

constexpr std::array unambiguous_dates{
    "%Y-%m-%d", "%Y/%m/%d",  "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y",  "%a, %d %b %Y", "%a, %d %b %y",
    "%d %b %Y", "%d. %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%b %d %Y",     "%Y-%m",
    "%Y/%m",    "%m/%Y",     "%b %Y",    "%b-%Y",    "%Y%m%d",    "%Y%m"};
constexpr std::array month_first_dates{"%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"};
constexpr std::array day_first_dates{"%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y"};
constexpr std::array clocks{"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M"};

/// Reads what may follow a date: a time of day, its fraction and its zone. False if there is more.
bool read_clock(const char* rest, std::tm& parts) {
    if (*rest == 0) return true;
    if (*rest != 'T' && *rest != ',' && *rest != ' ') return false;
    ++rest;
    for (const char* clock : clocks) {
        std::tm timed = parts;
        const char* end = strptime(rest, clock, &timed);
        if (!end) continue;
        if (*end == '.' || *end == ',') {
            do ++end;
            while (*end >= '0' && *end <= '9');
        }
        if (const char* zoned = strptime(end, "%z", &timed)) end = zoned;
        parts = timed;
        const std::string_view name = trim(end);
        return name.empty() || name == "UTC" || name == "GMT" || name.starts_with('(');
    }
    return false;
}

std::optional<Time> read_as(const std::string& text, const char* format, bool to_utc) {
    std::tm parts{};
    parts.tm_mday = 1;
    const char* rest = strptime(text.c_str(), format, &parts);
    if (!rest || parts.tm_year + 1900 < 1000 || !read_clock(rest, parts)) return std::nullopt;
    const Time offset = to_utc ? parts.tm_gmtoff : 0;
    const int day = parts.tm_mday;
    const Time time = timegm(&parts);
    // 30 February has become a day in March.
    return parts.tm_mday == day ? std::optional(time - offset) : std::nullopt;
}

/// A year, or a Unix time from 1973 on.
std::optional<Time> read_number(std::string_view text) {
    const double number = parse_number(text).value_or(0);
    if (text.size() == 4 && number >= 1000) return start_of_month(12 * static_cast<Time>(number));
    if (number < 1e8 || number >= 1e14) return std::nullopt;
    return static_cast<Time>(number < 1e11 ? number : number / 1000);
}

std::vector<std::optional<Time>> read_column(const StringList& column,
                                             std::span<const char* const> slashed, bool to_utc) {
    std::vector<std::optional<Time>> times(column.size());
    parallel_for(column.size(), [&](std::size_t i) {
        const std::string text(trim(column[i]));
        times[i] = read_number(text);
        for (const auto formats : {slashed, std::span<const char* const>(unambiguous_dates)}) {
            for (const char* format : formats) {
                if (times[i]) return;
                times[i] = read_as(text, format, to_utc);
            }
        }
    });
    return times;
}

std::tm parts_of(Time time) {
    std::tm parts{};
    gmtime_r(&time, &parts);
    return parts;
}

}  // namespace

std::vector<std::optional<Time>> parse_times(const StringList& column, TimeReading reading) {
    const auto [day_first, to_utc] = reading;
    const auto unread = [](const auto& times) {
        return std::ranges::count(times, std::optional<Time>());
    };
    auto preferred = read_column(column, day_first ? day_first_dates : month_first_dates, to_utc);
    if (unread(preferred) == 0) return preferred;
    auto other = read_column(column, day_first ? month_first_dates : day_first_dates, to_utc);
    return unread(other) < unread(preferred) ? other : preferred;
}

std::string format_time(Time time, const char* format) {
    const std::tm parts = parts_of(time);
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

std::int64_t month_of(Time time) {
    const std::tm parts = parts_of(time);
    return 12 * (std::int64_t{parts.tm_year} + 1900) + parts.tm_mon;
}

Time start_of_month(std::int64_t month) {
    std::tm parts{};
    parts.tm_year = static_cast<int>(month / 12 - 1900);
    parts.tm_mon = static_cast<int>(month % 12);
    parts.tm_mday = 1;
    return timegm(&parts);
}

}  // namespace lexatlas
