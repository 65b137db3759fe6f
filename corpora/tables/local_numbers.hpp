#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Numbers as people's tables have them: 1,234.5 or 1.234,5 or 1 234,5, and $12 or 12 %.

namespace lexatlas {

/// Most cells can be read in one way only. `decimal_mark` decides those such as "15.051".
std::optional<double> parse_local_number(std::string_view cell, char decimal_mark = '.');
/// Whether the decimal mark decides its value.
bool is_ambiguous_number(std::string_view cell);

/// Finds the decimal mark of each column of a table: the one given, else the one that a cell of the
/// column shows, else one that another column shows, else a comma if the table has semicolons.
class DecimalMarks {
public:
    /// `delimiter` is 0 for a table that is not delimited text.
    DecimalMarks(std::size_t columns, char delimiter, std::optional<char> given);

    void learn(std::size_t column, std::string_view cell);
    [[nodiscard]] char of(std::size_t column) const;
    /// For an ambiguous cell that nothing has settled: how it is read, and how to choose otherwise.
    /// Nothing for a point in a table that has no semicolons, which hardly ever groups thousands.
    [[nodiscard]] std::optional<std::string> doubt(std::size_t column, std::string_view name,
                                                   std::string_view cell) const;

private:
    [[nodiscard]] char shown_for(std::size_t column) const;

    char delimiter_;
    std::vector<char> shown_;  ///< Per column, or 0.
    char first_shown_ = 0;
};

}  // namespace lexatlas
