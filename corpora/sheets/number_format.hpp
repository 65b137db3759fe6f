#pragma once

#include <string>
#include <string_view>

namespace lexatlas {

/// What a cell's format says that its number is. Excel has no other mark of a date.
class NumberFormat {
public:
    NumberFormat() = default;
    /// `code` is empty for a format that is built in (ECMA-376, 18.8.30).
    NumberFormat(std::size_t id, std::string_view code);

    /// Dates and times as ISO 8601 has them, and numbers plainly, but with any leading zeros.
    [[nodiscard]] std::string show(std::string_view number, bool from_1904) const;

private:
    bool date_ = false;
    bool time_ = false;
    std::size_t digits_ = 0;
};

}  // namespace lexatlas
