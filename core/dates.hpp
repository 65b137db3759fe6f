#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/strings.hpp"

namespace lexatlas {

/// Seconds since 1970 began, in UTC. A time with no zone is taken as it is written.
using Time = std::int64_t;

inline constexpr Time seconds_per_day = 86'400;

struct TimeReading {
    bool day_first = false;
    /// Otherwise a time is what its own zone's clock showed.
    bool to_utc = true;
};

/// Reads a column of dates or times, such as 2024-03-09T14:30:00Z, 9.3.2024, 9 March 2024, a mail's
/// date, 2024-03, a year, or a Unix time in seconds or milliseconds. 3/9/2024 has the order in
/// which more of the column can be read, and else its month first unless `day_first`. What cannot
/// be read is empty.
std::vector<std::optional<Time>> parse_times(const StringList& column, TimeReading reading = {});

/// `format` is strftime's.
std::string format_time(Time time, const char* format);

/// Months since year 0 began, and back.
std::int64_t month_of(Time time);
Time start_of_month(std::int64_t month);

}  // namespace lexatlas
