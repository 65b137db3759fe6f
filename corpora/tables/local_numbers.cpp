#include "corpora/tables/local_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/strings.hpp"

namespace lexatlas {
namespace {

constexpr auto currency_signs = std::to_array<std::string_view>({"$", "€", "£", "¥", "₹"});
constexpr auto number_blanks = std::to_array<std::string_view>({" ", "\u00A0", "\u202F", "\u2009"});
constexpr auto swiss_marks = std::to_array<std::string_view>({"'", "’"});
constexpr auto minus_signs = std::to_array<std::string_view>({"-", "−"});

bool take_first(std::string_view& text, std::span<const std::string_view> marks) {
    const auto found =
        std::ranges::find_if(marks, [&](auto mark) { return text.starts_with(mark); });
    if (found != marks.end()) text.remove_prefix(found->size());
    return found != marks.end();
}

bool take_last(std::string_view& text, std::span<const std::string_view> marks) {
    const auto found = std::ranges::find_if(marks, [&](auto mark) { return text.ends_with(mark); });
    if (found != marks.end()) text.remove_suffix(found->size());
    return found != marks.end();
}

std::string_view take_digits(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits;
}

/// Leaves the digits, and returns what they are to be divided by.
double take_sign_and_unit(std::string_view& text) {
    const bool bracketed = text.starts_with('(') && text.ends_with(')');  // As accountants do.
    if (bracketed) text = text.substr(1, text.size() - 2);
    bool negative = bracketed || take_first(text, minus_signs);
    if (take_first(text, currency_signs)) take_first(text, number_blanks);
    negative = negative || take_first(text, minus_signs);
    if (text.starts_with('+')) text.remove_prefix(1);
    const bool percent = take_last(text, std::array{std::string_view("%")});
    if (percent || take_last(text, currency_signs)) take_last(text, number_blanks);
    return (negative ? -1.0 : 1.0) * (percent ? 100 : 1);
}

/// The other mark may only group thousands: in threes, or with commas also as in India.
std::optional<double> read_with(char decimal_mark, std::string_view text) {
    const double divisor = take_sign_and_unit(text);
    const std::array other_mark{std::string_view(decimal_mark == '.' ? "," : ".")};
    std::string plain(take_digits(text));
    std::size_t last_group = 0;
    while (take_first(text, other_mark) || take_first(text, number_blanks) ||
           take_first(text, swiss_marks)) {
        const bool sound = last_group == 0
                               ? !plain.empty() && plain.size() <= 3 && !plain.starts_with('0')
                               : last_group == 3 || (last_group == 2 && decimal_mark == '.');
        const std::string_view group = take_digits(text);
        if (!sound || group.empty()) return std::nullopt;
        plain += group;
        last_group = group.size();
    }
    if (last_group != 0 && last_group != 3) return std::nullopt;
    if (text.starts_with(decimal_mark)) {
        text.remove_prefix(1);
        (plain += '.') += take_digits(text);
    }
    if (!text.empty() && text.front() != 'e' && text.front() != 'E') return std::nullopt;
    if (!text.empty() && last_group != 0) return std::nullopt;
    const std::optional<double> number = parse_number(plain.append(text));
    return number ? std::optional(*number / divisor) : std::nullopt;
}

char other_than(char decimal_mark) {
    return decimal_mark == '.' ? ',' : '.';
}

}  // namespace

std::optional<double> parse_local_number(std::string_view cell, char decimal_mark) {
    cell = trim(cell);
    if (const auto plain = decimal_mark == '.' ? parse_number(cell) : std::nullopt) return plain;
    if (const auto number = read_with(decimal_mark, cell)) return number;
    return read_with(other_than(decimal_mark), cell);
}

bool is_ambiguous_number(std::string_view cell) {
    return cell.find_first_of(".,") != npos &&
           parse_local_number(cell, '.') != parse_local_number(cell, ',');
}

DecimalMarks::DecimalMarks(std::size_t columns, char delimiter, std::optional<char> given)
    : delimiter_(delimiter), shown_(columns, given.value_or(0)) {}

void DecimalMarks::learn(std::size_t column, std::string_view cell) {
    if (shown_[column] != 0 || cell.find_first_of(".,") == npos) return;
    const bool by_point = read_with('.', trim(cell)).has_value();
    if (by_point == read_with(',', trim(cell)).has_value()) return;
    shown_[column] = by_point ? '.' : ',';
    if (first_shown_ == 0) first_shown_ = shown_[column];
}

/// Where commas part the cells, or numbers have a type of their own, a decimal comma is one
/// column's quirk.
char DecimalMarks::shown_for(std::size_t column) const {
    if (shown_[column] != 0) return shown_[column];
    return first_shown_ == '.' || (delimiter_ != 0 && delimiter_ != ',') ? first_shown_ : '\0';
}

char DecimalMarks::of(std::size_t column) const {
    if (const char shown = shown_for(column); shown != 0) return shown;
    return delimiter_ == ';' ? ',' : '.';
}

std::optional<std::string> DecimalMarks::doubt(std::size_t column, std::string_view name,
                                               std::string_view cell) const {
    const char mark = of(column);
    if (shown_for(column) != 0 || (mark == '.' && cell.find(',') == npos) ||
        !is_ambiguous_number(cell))
        return std::nullopt;
    return fmt::format(
        R"("{}" in "{}" is read as {}; if it means {}, give --decimal {})", printable(trim(cell)),
        printable(name), parse_local_number(cell, mark).value_or(0),
        parse_local_number(cell, other_than(mark)).value_or(0), mark == '.' ? "comma" : "point");
}

}  // namespace lexatlas
