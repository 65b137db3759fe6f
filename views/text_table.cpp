#include "views/text_table.hpp"

#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "core/strings.hpp"

namespace lexatlas {

std::size_t width_of(std::string_view text) {
    const icu::UnicodeString units = icu::UnicodeString::fromUTF8(text);
    std::size_t width = 0;
    for (int at = 0; at < units.length(); at = units.moveIndex32(at, 1)) {
        const UChar32 c = units.char32At(at);
        if (u_charType(c) == U_NON_SPACING_MARK) continue;
        const int kind = u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
        width += kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
    }
    return width;
}

std::string text_table(const std::vector<TextRow>& rows, std::string_view alignments) {
    constexpr std::size_t longest_cell = 120;
    std::vector<std::size_t> widths;
    for (const TextRow& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t c = 0; c < row.size(); ++c)
            widths[c] = std::max(widths[c], width_of(printable(row[c], longest_cell)));
    }
    std::string text;
    for (const TextRow& row : rows) {
        std::string line;
        for (std::size_t c = 0; c < row.size(); ++c) {
            const std::string cell = printable(row[c], longest_cell);
            const std::string padding(widths[c] - width_of(cell), ' ');
            line += alignments[std::min(c, alignments.size() - 1)] == '<' ? cell + padding
                                                                          : padding + cell;
            line += "  ";
        }
        text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

}  // namespace lexatlas
