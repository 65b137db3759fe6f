#include "som/describe/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/names.hpp"
#include "core/statistics.hpp"

namespace lexatlas {
namespace {

/// So many seconds, or else so many months.
struct Step {
    Period period;
    const char* format;
    Time seconds = 0;
    std::int64_t months = 0;

    /// A Monday before any date that can be read.
    static constexpr Time origin = (4 - 7 * 60'000) * seconds_per_day;

    [[nodiscard]] std::int64_t period_of(Time time) const {
        return months > 0 ? month_of(time) / months : (time - origin) / seconds;
    }
    [[nodiscard]] Time start_of(std::int64_t number) const {
        return months > 0 ? start_of_month(number * months) : origin + number * seconds;
    }
    [[nodiscard]] std::string title_of(std::int64_t number) const {
        const std::string start = format_time(start_of(number), format);
        return period == Period::quarter ? fmt::format("{}-Q{}", start, number % 4 + 1) : start;
    }
    /// Whether all the times are starts of periods, as dates are of days.
    [[nodiscard]] bool divides(std::span<const Time> times) const {
        return std::ranges::all_of(times,
                                   [&](Time time) { return start_of(period_of(time)) == time; });
    }
};

constexpr std::array steps{
    Step{.period = Period::hour, .format = "%Y-%m-%d %H:00", .seconds = 3600},
    Step{.period = Period::day, .format = "%Y-%m-%d", .seconds = seconds_per_day},
    Step{.period = Period::week, .format = "%Y-%m-%d", .seconds = 7 * seconds_per_day},
    Step{.period = Period::month, .format = "%Y-%m", .months = 1},
    Step{.period = Period::year, .format = "%Y", .months = 12}};
constexpr Step quarters{.period = Period::quarter, .format = "%Y", .months = 3};

/// No finer than the times themselves: dates have no hours, and years no months.
const Step& choose_step(std::span<const Time> times) {
    constexpr std::int64_t most_periods = 100;
    const auto [first, last] = std::ranges::minmax(times);
    std::size_t chosen = steps.size() - 1;
    while (chosen > 0 && !steps.at(chosen).divides(times) &&
           steps.at(chosen - 1).period_of(last) - steps.at(chosen - 1).period_of(first) <
               most_periods)
        --chosen;
    return steps.at(chosen);
}

const Step& step_for(Period period, std::span<const Time> times) {
    if (period == Period::automatic) return choose_step(times);
    return period == Period::quarter ? quarters : *std::ranges::find(steps, period, &Step::period);
}

/// A date stands for its whole day, and a month for all of that.
Time end_of_last(std::span<const Time> times) {
    const Time last = std::ranges::max(times);
    for (const Step& step : {steps.back(), quarters, steps[3], steps[2], steps[1]}) {
        if (step.divides(times)) return step.start_of(step.period_of(last) + 1);
    }
    return last;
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

Timeline make_timeline(std::span<const std::optional<Time>> times, Period period) {
    constexpr std::int64_t most_periods = 5000;
    const std::vector<Time> known = known_times(times);
    const Step& step = step_for(period, known);
    const auto [earliest, latest] = std::ranges::minmax(known);
    const std::int64_t first = step.period_of(earliest);
    const std::int64_t last = step.period_of(latest);
    if (period != Period::automatic && last - first >= most_periods) {
        throw UsageError(fmt::format(
            "--period {0}: the documents span {1}, past a limit of {2}; choose a longer period",
            name_of(period), counted(last - first + 1, name_of(period)), most_periods));
    }
    // Documents may pause for a tenth of a period, or for a few times as long as they usually do.
    const Time pause = std::max<Time>((step.start_of(last + 1) - step.start_of(last)) / 10,
                                      4 * (latest - earliest) / std::ssize(known));
    Timeline timeline{.step = std::string(name_of(step.period)),
                      .document_periods = std::vector<Index>(times.size(), no_index),
                      .starts_late = earliest > step.start_of(first) + pause,
                      .ends_early = end_of_last(known) + pause < step.start_of(last + 1)};
    for (std::int64_t number = first; number <= last; ++number)
        timeline.periods.push_back(step.title_of(number));
    for (std::size_t d = 0; d < times.size(); ++d) {
        if (const std::optional<Time>& time = times[d])
            timeline.document_periods[d] = step.period_of(*time) - first;
    }
    return timeline;
}

}  // namespace lexatlas
