#include "core/dates.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include "core/parallel.hpp"

namespace lexatlas {
namespace {

constexpr std::array unambiguous_dates{
    "%Y-%m-%d",     "%Y/%m/%d",      "%Y.%m.%d",    "%d.%m.%Y",    "%d.%m.%y",    "%a, %d %b %Y",
    "%a, %d %b %y", "%d %b %Y",      "%d. %b %Y",   "%d-%b-%Y",    "%d-%b-%y",    "%b %d, %Y",
    "%b %d %Y",     "%Y-%m",         "%Y/%m",       "%m/%Y",       "%b %Y",       "%b-%Y",
    "%Y%m%d",       "%Y%m",          "%d/%b/%Y",    "%d/%b/%y",    "%d %b, %Y",   "%d %b %y",
    "%b. %d, %Y",   "%a, %b %d, %Y", "%a %b %d %Y", "%a %d %b %Y", "%Y. %m. %d.", "%Y年%m月%d日"};
/// As `date` and Twitter write them, with the year last.
constexpr std::array whole_times{"%a %b %d %H:%M:%S %z %Y", "%a %b %d %H:%M:%S %Y",
                                 "%a %b %d %H:%M:%S UTC %Y"};
constexpr std::array month_first_dates{"%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"};
constexpr std::array day_first_dates{"%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y"};
constexpr std::array clocks{"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M", "%I %p", "%H%M%S"};

/// Hours east of UTC. Names that several zones share, such as IST, are taken as written.
constexpr auto zones = std::to_array<std::pair<std::string_view, long>>({{"EST", -5},
                                                                         {"EDT", -4},
                                                                         {"CST", -6},
                                                                         {"CDT", -5},
                                                                         {"MST", -7},
                                                                         {"MDT", -6},
                                                                         {"PST", -8},
                                                                         {"PDT", -7},
                                                                         {"BST", 1},
                                                                         {"CET", 1},
                                                                         {"CEST", 2},
                                                                         {"MEZ", 1},
                                                                         {"MESZ", 2},
                                                                         {"EET", 2},
                                                                         {"EEST", 3},
                                                                         {"JST", 9},
                                                                         {"AEST", 10},
                                                                         {"AEDT", 11}});

/// Reads "+01:00", "Z", "GMT+1", "UTC-05:30" or "CET", and any remark in brackets.
bool read_zone(std::string_view text, std::tm& parts) {
    text = trim(text.substr(0, text.find_first_of("([")));
    const std::string_view name =
        text.substr(0, text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
    const auto* const zone =
        std::ranges::find(zones, name, [](const auto& entry) { return entry.first; });
    if (zone != zones.end()) parts.tm_gmtoff = 3600 * zone->second;
    std::string offset(trim(text.substr(name.size())));
    if (offset.empty()) return name.size() <= 5;
    if (offset.size() == 2 || offset.find(':') == 2) offset.insert(1, "0");
    const char* const end = strptime(offset.c_str(), "%z", &parts);
    // A name may follow the offset.
    std::tm unused{};
    return end != nullptr && (*end == 0 || (*end == ' ' && read_zone(end, unused)));
}

/// "March 5th, 2024 at 2:15 p.m." as strptime can read it.
std::string plainly(std::string_view written) {
    constexpr auto changes =
        std::to_array<std::pair<std::string_view, std::string_view>>({{" at ", " "},
                                                                      {"\u202F", " "},
                                                                      {"\u00A0", " "},
                                                                      {"a.m.", "AM"},
                                                                      {"p.m.", "PM"},
                                                                      {"Sept ", "Sep "}});
    std::string text(trim(written));
    for (const auto& [from, to] : changes) {
        if (const std::size_t at = text.find(from); at != npos) text.replace(at, from.size(), to);
    }
    for (const std::string_view ending : {"st", "nd", "rd", "th"}) {
        const std::size_t at = text.find(ending);
        if (at != npos && at > 0 && text[at - 1] >= '0' && text[at - 1] <= '9') text.erase(at, 2);
    }
    return text;
}

/// Reads what may follow a date: a time of day, its fraction and its zone. False if there is more.
bool read_clock(const char* rest, std::tm& parts) {
    if (*rest == 0) return true;
    if (*rest != 'T' && *rest != ',' && *rest != ' ' && *rest != ':') return false;
    ++rest;
    for (const char* clock : clocks) {
        std::tm timed = parts;
        const char* end = strptime(rest, clock, &timed);
        if (!end) continue;
        if (*end == '.' || *end == ',') {
            do ++end;
            while (*end >= '0' && *end <= '9');
        }
        if (!read_zone(end, timed)) continue;
        parts = timed;
        return true;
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

/// A year, a spreadsheet's day number from 1927 on, or a Unix time from 1973 on.
std::optional<Time> read_number(std::string_view text) {
    const double number = parse_number(text).value_or(0);
    if (text.size() == 4 && number >= 1000) return start_of_month(12 * static_cast<Time>(number));
    constexpr double days_to_1970 = 25'569;
    if (number >= 1e4 && number < 1e5)
        return std::llround((number - days_to_1970) * seconds_per_day);
    if (number < 1e8 || number >= 1e20) return std::nullopt;
    // It is in seconds, or in thousandths, millionths or billionths of one.
    double seconds = number;
    while (seconds >= 1e11) seconds /= 1000;
    return static_cast<Time>(seconds);
}

std::vector<std::optional<Time>> read_column(const StringList& column,
                                             std::span<const char* const> slashed, bool to_utc) {
    std::vector<std::optional<Time>> times(column.size());
    parallel_for(column.size(), [&](std::size_t i) {
        const std::string text = plainly(column[i]);
        times[i] = read_number(text);
        for (const auto formats : {slashed, std::span<const char* const>(unambiguous_dates),
                                   std::span<const char* const>(whole_times)}) {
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
