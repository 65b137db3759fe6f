#pragma once

#include <string>
#include <string_view>

namespace lexatlas {

/// Starts every CSV file that we write: Excel needs it to read UTF-8.
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Appends one row of CSV to a string.
class CsvRow {
public:
    explicit CsvRow(std::string& output) : output_(output) {}

    /// Text that a spreadsheet would run as a formula gets a leading apostrophe.
    CsvRow& text(std::string_view text);
    /// Six significant digits; whole numbers in full.
    CsvRow& number(double number);
    void end() { output_ += '\n'; }

private:
    void separate();

    std::string& output_;
    bool first_ = true;
};

}  // namespace lexatlas
