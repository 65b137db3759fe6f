#include "corpora/sheets/number_format.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/dates.hpp"
#include "corpora/sheets/sheet.hpp"

namespace lexatlas {
namespace {

/// The letters of a code that are not literal text, a colour or a locale, in lower case.
std::string placeholders_of(std::string_view code) {
    std::string letters;
    for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
        if (code[at] == '"' || code[at] == '[') {
            at = std::min(code.find(code[at] == '"' ? '"' : ']', at + 1), code.size());
        } else if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
            ++at;
        } else {
            letters += code[at];
        }
    }
    return ascii_lower(letters);
}

}  // namespace

NumberFormat::NumberFormat(std::size_t id, std::string_view code) {
    const auto within = [&](std::size_t first, std::size_t last) {
        return id >= first && id <= last;
    };
    if (code.empty()) {
        date_ = within(14, 17) || id == 22 || within(27, 31) || within(34, 36) || within(50, 58);
        time_ = within(18, 21) || within(32, 33) || within(45, 47);
        return;
    }
    const std::string letters = placeholders_of(code);
    if (letters.find("general") != npos) return;
    time_ = letters.find_first_of("hs:") != npos;
    date_ = letters.find_first_of(time_ ? "yd" : "ydm") != npos;
    if (code.size() <= 30 && code.find_first_not_of('0') == npos) digits_ = code.size();
}

std::string NumberFormat::show(std::string_view number, bool from_1904) const {
    constexpr double days_to_1970 = 25'569;
    constexpr double days_to_1904 = 1'462;
    constexpr double days_to_10000 = 2'958'466;
    const std::optional<double> value = parse_number(number);
    if (!value) return std::string(number);
    if ((date_ || time_) && *value >= 0 && *value < days_to_10000) {
        if (!date_) {
            const Time seconds = std::llround(*value * seconds_per_day);
            return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60,
                               seconds % 60);
        }
        // Excel counts a 29 February 1900, which never was.
        const double days = *value + (from_1904 ? days_to_1904 : static_cast<double>(*value < 60));
        const Time time = std::llround((days - days_to_1970) * seconds_per_day);
        return format_time(time, time % seconds_per_day == 0 ? "%F" : "%F %T");
    }
    return parse_count(number) ? fmt::format("{:0>{}}", number, digits_) : shown_number(*value);
}

}  // namespace lexatlas
