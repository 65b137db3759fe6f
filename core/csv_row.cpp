#include "core/csv_row.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/strings.hpp"

namespace lexatlas {

void CsvRow::separate() {
    if (!std::exchange(first_, false)) output_ += ',';
}

CsvRow& CsvRow::text(std::string_view text) {
    separate();
    const bool formula = trim(text).find_first_of("=+-@") == 0 && !parse_number(text);
    // Semicolons and tabs separate cells in some locales.
    const bool quoted = text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
    if (quoted) output_ += '"';
    if (formula) output_ += '\'';
    for (const char c : text) output_.append(c == '"' ? 2 : 1, c);
    if (quoted) output_ += '"';
    return *this;
}

CsvRow& CsvRow::number(double number) {
    separate();
    output_ +=
        number == std::floor(number) ? fmt::format("{}", number) : fmt::format("{:.6g}", number);
    return *this;
}

}  // namespace lexatlas
