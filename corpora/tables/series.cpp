#include "corpora/tables/series.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/error.hpp"
#include "core/statistics.hpp"
#include "corpora/io/byte_stream.hpp"
#include "corpora/io/limits.hpp"
#include "corpora/io/text.hpp"
#include "corpora/tables/binary_tables.hpp"
#include "corpora/tables/local_numbers.hpp"
#include "corpora/tables/table.hpp"
#include "corpora/trouble.hpp"

namespace lexatlas {
namespace {

using Numbers = std::vector<std::optional<double>>;

template <class Values>
bool mostly_read(const Values& values) {
    return 2 * std::ranges::count(values, typename Values::value_type()) < std::ssize(values);
}

struct Column {
    std::string name;
    StringList cells;
    Numbers numbers;
    std::vector<std::optional<Time>> dates;
    std::optional<std::string> doubt;  ///< Of how its numbers are meant.

    [[nodiscard]] bool holds_dates() const { return !mostly_read(numbers) && mostly_read(dates); }
    [[nodiscard]] bool falls() const {
        return holds_dates() ? dates.front() > dates.back() : numbers.front() > numbers.back();
    }
    /// As years, Unix times and the numbers of rows do.
    [[nodiscard]] bool runs_one_way() const {
        if (!mostly_read(numbers)) return false;
        const bool falling = falls();
        return std::ranges::adjacent_find(numbers, [&](const auto& a, const auto& b) {
                   return falling ? a < b : a > b;
               }) == numbers.end();
    }
};

/// The longest step over the shortest. Where 1/2/2024 may be either, or the clocks change, the
/// right reading is the even one.
double unevenness(std::span<const std::optional<Time>> dates) {
    std::vector<Time> steps{};
    for (std::size_t i = 1; i < dates.size(); ++i)
        steps.push_back(std::abs(dates[i].value_or(0) - dates[i - 1].value_or(0)));
    return steps.empty()
               ? 0
               : ratio(std::ranges::max(steps), std::max<Time>(std::ranges::min(steps), 1));
}

void read_numbers(std::span<Column> columns, char delimiter, std::optional<char> decimal_mark) {
    // A lone column has no delimiter to go by, but commas that stand unquoted in it are decimal.
    if (columns.size() == 1 && columns.front().cells.bytes.find(',') == npos) delimiter = 0;
    DecimalMarks marks(columns.size(), delimiter, decimal_mark);
    for (std::size_t c = 0; c < columns.size(); ++c) {
        // 03.2024 is a month, and says nothing of decimals.
        if (c + 1 < columns.size() && mostly_read(columns[c].dates)) continue;
        for (std::size_t r = 0; r < columns[c].cells.size(); ++r)
            marks.learn(c, columns[c].cells[r]);
    }
    for (std::size_t c = 0; Column& column : columns) {
        for (std::size_t r = 0; r < column.cells.size(); ++r) {
            column.numbers.push_back(parse_local_number(column.cells[r], marks.of(c)));
            if (!column.doubt) column.doubt = marks.doubt(c, column.name, column.cells[r]);
        }
        ++c;
    }
}

std::vector<Column> columns_of(const TableCells& table, const std::string& source,
                               const Input& input) {
    if (table.rows.empty()) throw Error(source + ": holds no series");
    const std::vector<std::string>& top = table.rows.front();
    StringList top_cells;
    for (const std::string& cell : top) top_cells.push_back(cell);
    const bool header =
        input.header && !parse_local_number(top.back()) && !parse_times(top_cells).front();
    std::vector<Column> columns(top.size());
    for (std::size_t r = header ? 1 : 0; r < table.rows.size(); ++r) {
        const std::vector<std::string>& row = table.rows[r];
        if (row.size() > top.size() && !row[top.size()].empty())
            throw Error(
                fmt::format("{}: row {} has {} cells where the table has {}; check --delimiter",
                            source, r + 1, row.size(), top.size()));
        for (std::size_t c = 0; c < columns.size(); ++c)
            columns[c].cells.push_back(c < row.size() ? row[c] : "");
    }
    for (std::size_t c = 0; c < columns.size(); ++c) {
        columns[c].name = header && !top[c].empty() ? top[c] : std::to_string(c + 1);
        columns[c].dates = parse_times(columns[c].cells, {.to_utc = false});
        for (const TimeReading reading :
             {TimeReading{.day_first = true, .to_utc = false}, TimeReading{}}) {
            // Months differ in length, so a reading must be clearly better.
            if (auto other = parse_times(columns[c].cells, reading);
                unevenness(other) < 0.9 * unevenness(columns[c].dates))
                columns[c].dates = std::move(other);
        }
    }
    read_numbers(columns, table.delimiter, input.decimal_mark);
    return columns;
}

std::string names_of(std::span<const Column> columns) {
    std::vector<std::string> names;
    for (const Column& column : columns) names.push_back(column.name);
    return quoted_list(names);
}

const Column& find_column(std::span<const Column> columns, const std::string& wanted,
                          const std::string& source) {
    for (const Column& column : columns) {
        if (ascii_lower(column.name) == ascii_lower(trim(wanted))) return column;
    }
    if (const std::size_t number = parse_count(wanted).value_or(0);
        number >= 1 && number <= columns.size())
        return columns[number - 1];
    throw Error(
        fmt::format("{}: no column \"{}\" among {}", source, printable(wanted), names_of(columns)));
}

/// The first column of dates. Numbers tell the time only in a first column.
const Column* find_times(std::span<const Column> columns, const Column* values) {
    if (columns.size() < 2) return nullptr;
    for (const Column& column : columns) {
        if (&column != values && column.holds_dates()) return &column;
    }
    return columns.data() != values && columns.front().runs_one_way() ? columns.data() : nullptr;
}

/// The one column of numbers, besides the times and an index such as pandas writes.
const Column& find_values(std::span<const Column> columns, const Column* times,
                          const std::string& source) {
    std::vector<const Column*> numeric;
    for (const Column& column : columns) {
        if (&column != times && mostly_read(column.numbers)) numeric.push_back(&column);
    }
    if (numeric.empty())
        throw Error(
            fmt::format("{}: there are no numbers to forecast in {}", source, names_of(columns)));
    const bool indexed =
        columns.front().name == "1" && columns.front().runs_one_way() && columns.data() != times;
    if (numeric.size() > (indexed ? 2 : 1))
        throw Error(
            fmt::format("{}: no column is plainly the series among {}; choose with --column",
                        source, names_of(columns)));
    return *numeric.back();
}

TimeAxis axis_of(const Column& column, const std::string& source) {
    const auto is_read = [](const auto& date) { return date.has_value(); };
    const bool dated = !mostly_read(column.numbers) ||
                       (std::ranges::all_of(column.dates, is_read) && column.cells[0].size() > 4);
    std::vector<double> times;
    for (std::size_t i = 0; i < column.cells.size(); ++i) {
        if (dated ? !column.dates[i] : !column.numbers[i])
            throw Error(fmt::format(
                R"({}: "{}" in column "{}" is not a time; write it as 2024-03-09 14:30)", source,
                printable(column.cells[i]), printable(column.name)));
        times.push_back(dated ? static_cast<double>(column.dates[i].value())
                              : column.numbers[i].value());
    }
    const auto steps_of = [&] {
        std::vector<double> steps;
        for (std::size_t i = 1; i < times.size(); ++i) steps.push_back(times[i] - times[i - 1]);
        return steps;
    };
    TimeAxis axis{.unit = dated ? TimeAxis::Unit::second : TimeAxis::Unit::number};
    if (dated && std::abs(median(steps_of())) > 28 * seconds_per_day) {
        axis.unit = TimeAxis::Unit::month;
        for (double& time : times) time = static_cast<double>(month_of(static_cast<Time>(time)));
    }
    const std::vector<double> steps = steps_of();
    const double step = median(steps);
    for (std::size_t i = 0; i < steps.size(); ++i) {
        if (std::abs(steps[i] - step) < 0.2 * std::abs(step)) continue;
        throw Error(fmt::format(
            R"({}: there is {} between "{}" and "{}"; mend it, or take the rows as evenly spaced with --time-column none)",
            source, steps[i] / step > 1 ? "a gap" : "too short a step", printable(column.cells[i]),
            printable(column.cells[i + 1])));
    }
    axis.first = std::min(times.front(), times.back());
    axis.step = std::abs(step);
    return axis;
}

}  // namespace

std::string TimeAxis::label(std::size_t place) const {
    const double time = first + step * static_cast<double>(place);
    if (unit == Unit::number) return fmt::format("{:.12g}", time);
    if (unit == Unit::month) return format_time(start_of_month(std::llround(time)), "%Y-%m");
    const bool days =
        std::fmod(first, seconds_per_day) == 0 && std::fmod(step, seconds_per_day) == 0;
    return format_time(std::llround(time), days ? "%F" : "%F %T");
}

Series read_series(const SeriesInput& input, Journal& journal) {
    const Path& path = input.table.paths.front();
    Series series{.source = path == "-" ? "standard input" : path.string()};
    std::string text = read_table_text(path, input.table, journal);
    Trouble{.bad_bytes = {.count = repair_utf8(text), .file = series.source}}.report(journal);
    const std::vector<Column> columns =
        columns_of(read_cells(text, series.source, input.table), series.source, input.table);

    const Column* values =
        input.column.empty() ? nullptr : &find_column(columns, input.column, series.source);
    const Column* times = input.time_column.empty() || input.time_column == "none"
                              ? find_times(columns, values)
                              : &find_column(columns, input.time_column, series.source);
    if (!values) values = &find_values(columns, times, series.source);

    series.name = values->name;
    if (values->doubt) journal.warn(series.source + ": " + *values->doubt);
    for (std::size_t i = 0; i < values->numbers.size(); ++i) {
        if (const std::optional<double>& value = values->numbers[i]) {
            series.values.push_back(*value);
            continue;
        }
        throw Error(
            fmt::format(R"({}: {}, in column "{}" at {}; mend it)", series.source,
                        values->cells[i].empty()
                            ? "there is a gap"
                            : fmt::format("\"{}\" is not a number", printable(values->cells[i])),
                        printable(series.name),
                        times ? printable(times->cells[i]) : fmt::format("point {}", i + 1)));
    }
    if (times && !series.values.empty() && times->falls()) std::ranges::reverse(series.values);
    if (input.time_column == "none" || series.values.empty()) times = nullptr;
    if (times) series.times = axis_of(*times, series.source);
    journal.note(
        fmt::format("{}: {} of \"{}\"{}", series.source, counted(series.values.size(), "point"),
                    printable(series.name),
                    times ? fmt::format(", at the times in \"{}\"", printable(times->name)) : ""));
    return series;
}

}  // namespace lexatlas
