#include "corpora/tables/held_table.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/dates.hpp"

namespace lexatlas {
namespace {

/// A spreadsheet keeps 15 digits, so "007", "1e5" and long ids are not numbers.
bool is_plain_number(std::string_view cell) {
    if (cell.ends_with(".0")) cell.remove_suffix(2);
    const std::optional<double> number = parse_number(cell);
    return number && std::abs(*number) < 1e15 && cell != "-0" && fmt::format("{}", *number) == cell;
}

/// Excel's calendar is wrong before March 1900.
bool are_dates(const StringList& cells) {
    const std::vector<std::optional<Time>> times = parse_times(cells);
    for (std::size_t row = 0; row < cells.size(); ++row) {
        const std::optional<Time>& time = times[row];
        if (!cells[row].empty() &&
            (!time || cells[row] < "1901" ||
             format_time(*time, cells[row].size() == 10 ? "%F" : "%F %T") != cells[row]))
            return false;
    }
    return true;
}

}  // namespace

CellType type_of(const StringList& cells) {
    bool numbers = true;
    bool dates = true;
    bool clocks = false;
    for (std::size_t row = 0; row < cells.size() && (numbers || dates); ++row) {
        const std::string_view cell = cells[row];
        if (cell.empty()) continue;
        numbers = numbers && is_plain_number(cell);
        dates = dates && (cell.size() == 10 || cell.size() == 19) && cell[4] == '-';
        clocks = clocks || cell.size() == 19;
    }
    if (cells.bytes.empty()) return CellType::text;
    if (numbers)
        return cells.bytes.find_first_of(".e") == npos ? CellType::integer : CellType::real;
    if (!dates || !are_dates(cells)) return CellType::text;
    return clocks ? CellType::date_time : CellType::date;
}

}  // namespace lexatlas
