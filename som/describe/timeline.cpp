#include "som/describe/timeline.hpp"

#include <algorithm>
#include <array>

#include "core/statistics.hpp"

namespace lexatlas {
namespace {

/// So many seconds, or else so many months.
struct Step {
    const char* name;
    const char* format;
    Time seconds = 0;
    std::int64_t months = 0;

    /// A Monday before any date that can be read.
    static constexpr Time origin = (4 - 7 * 60'000) * seconds_per_day;

    [[nodiscard]] std::int64_t period_of(Time time) const {
        return months > 0 ? month_of(time) / months : (time - origin) / seconds;
    }
    [[nodiscard]] Time start_of(std::int64_t period) const {
        return months > 0 ? start_of_month(period * months) : origin + period * seconds;
    }
};

constexpr std::array steps{
    Step{.name = "hour", .format = "%Y-%m-%d %H:00", .seconds = 3600},
    Step{.name = "day", .format = "%Y-%m-%d", .seconds = seconds_per_day},
    Step{.name = "week", .format = "%Y-%m-%d", .seconds = 7 * seconds_per_day},
    Step{.name = "month", .format = "%Y-%m", .months = 1},
    Step{.name = "year", .format = "%Y", .months = 12}};

/// No finer than the times themselves: dates have no hours, and years no months.
const Step& choose_step(std::span<const Time> times) {
    constexpr std::int64_t most_periods = 100;
    const auto [first, last] = std::ranges::minmax(times);
    const auto is_whole = [&](const Step& step) {
        return std::ranges::all_of(
            times, [&](Time time) { return step.start_of(step.period_of(time)) == time; });
    };
    std::size_t chosen = steps.size() - 1;
    while (chosen > 0 && !is_whole(steps.at(chosen)) &&
           steps.at(chosen - 1).period_of(last) - steps.at(chosen - 1).period_of(first) <
               most_periods)
        --chosen;
    return steps.at(chosen);
}

std::vector<Time> known_times(std::span<const std::optional<Time>> times) {
    std::vector<Time> known;
    for (const std::optional<Time>& time : times) {
        if (time) known.push_back(*time);
    }
    return known;
}

}  // namespace

std::size_t drop_stray_times(std::span<std::optional<Time>> times) {
    const std::vector<Time> known = known_times(times);
    const Time early = quantile(known, 0.05);
    const Time late = quantile(known, 0.95);
    const Time margin = std::max(8 * (late - early), 20 * 365 * seconds_per_day);
    std::size_t count = 0;
    for (std::optional<Time>& time : times) {
        if (!time || (*time >= early - margin && *time <= late + margin)) continue;
        time.reset();
        ++count;
    }
    return count;
}

Timeline make_timeline(std::span<const std::optional<Time>> times) {
    const std::vector<Time> known = known_times(times);
    const Step& step = choose_step(known);
    const std::int64_t first = step.period_of(std::ranges::min(known));
    const std::int64_t last = step.period_of(std::ranges::max(known));
    Timeline timeline{.step = step.name,
                      .document_periods = std::vector<Index>(times.size(), no_index)};
    for (std::int64_t period = first; period <= last; ++period)
        timeline.periods.push_back(format_time(step.start_of(period), step.format));
    for (std::size_t d = 0; d < times.size(); ++d) {
        if (const std::optional<Time>& time = times[d])
            timeline.document_periods[d] = step.period_of(*time) - first;
    }
    return timeline;
}

}  // namespace lexatlas
