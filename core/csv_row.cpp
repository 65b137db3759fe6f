#include "core/csv_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/strings.hpp"

namespace lexatlas {

void CsvRow::separate() {
    if (!std::exchange(first_, false)) output_ += ',';
}

CsvRow& CsvRow::text(std::string_view text) {
    separate();
    const std::string_view first = trim(text).substr(0, 1);
    const bool formula =
        (first == "=" || first == "+" || first == "-" || first == "@") && !parse_number(text);
    // Semicolons and tabs separate cells in some locales.
    const bool quoted = std::ranges::any_of(text, [](char c) {
        return c == ',' || c == ';' || c == '\t' || c == '"' || c == '\r' || c == '\n';
    });
    if (quoted) output_ += '"';
    if (formula) output_ += '\'';
    for (std::size_t quote = 0; quoted && (quote = text.find('"')) != std::string_view::npos;) {
        output_.append(text.substr(0, quote + 1)) += '"';
        text.remove_prefix(quote + 1);
    }
    output_ += text;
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
