#include "corpora/excel/excel_module.hpp"

#include <fmt/format.h>
#include <freexl.h>
#include <xlsxwriter.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "core/dates.hpp"
#include "core/error.hpp"

namespace lexatlas {
namespace {

void check_freexl(int status) {
    if (status == FREEXL_OK) return;
    throw Error(
        fmt::format("it is damaged, has a password or a text of over 4,100 characters, or is no "
                    "spreadsheet (FreeXL's error {})",
                    status));
}

/// FreeXL garbles a two-byte text that spans three of the file's records, and all later texts.
void refuse_long_text(std::string_view text) {
    constexpr std::size_t record_characters = 4100;
    const auto starts = [](unsigned char c) { return (c & 0xC0) != 0x80; };
    const auto past_latin1 = [](unsigned char c) { return c >= 0xC4; };
    if (text.size() > record_characters && std::ranges::any_of(text, past_latin1) &&
        std::cmp_greater(std::ranges::count_if(text, starts), record_characters))
        throw Error("a text of over 4,100 characters cannot be read from .xls");
}

// NOLINTBEGIN(*-union-access): FreeXL's values are unions.
void visit_cell(const FreeXL_CellValue& cell, std::size_t row, std::size_t column,
                const XlsVisitor& visitor) {
    if (cell.type == FREEXL_CELL_INT) {
        visitor.number(row, column, cell.value.int_value);
    } else if (cell.type == FREEXL_CELL_DOUBLE) {
        visitor.number(row, column, cell.value.double_value);
    } else if (cell.type != FREEXL_CELL_NULL && cell.value.text_value) {
        std::string_view text = cell.value.text_value;
        if (cell.type == FREEXL_CELL_DATETIME && text.ends_with(" 00:00:00")) text.remove_suffix(9);
        visitor.text(row, column, text);
    }
}
// NOLINTEND(*-union-access)

void read_xls(const Path& path, const XlsVisitor& visitor) {
    const void* book = nullptr;
    const int status = freexl_open(path.c_str(), &book);
    const std::unique_ptr<const void, int (*)(const void*)> closer(book, freexl_close);
    check_freexl(status);
    unsigned protection = 0;
    check_freexl(freexl_get_info(book, FREEXL_BIFF_PASSWORD, &protection));
    if (protection == FREEXL_BIFF_OBFUSCATED) throw Error("it has a password");
    unsigned sheets = 0;
    check_freexl(freexl_get_info(book, FREEXL_BIFF_SHEET_COUNT, &sheets));
    for (unsigned sheet = 0; sheet < sheets; ++sheet) {
        const char* name = nullptr;
        check_freexl(freexl_get_worksheet_name(book, sheet, &name));
        const bool wanted = visitor.begin_sheet(name ? name : "");
        unsigned rows = 0;
        std::uint16_t columns = 0;
        check_freexl(freexl_select_active_worksheet(book, sheet));
        check_freexl(freexl_worksheet_dimensions(book, &rows, &columns));
        for (unsigned row = 0; row < rows; ++row) {
            for (std::uint16_t column = 0; column < columns; ++column) {
                FreeXL_CellValue cell{};
                check_freexl(freexl_get_cell_value(book, row, column, &cell));
                // NOLINTNEXTLINE(*-union-access)
                if (cell.type == FREEXL_CELL_SST_TEXT && cell.value.text_value)
                    refuse_long_text(cell.value.text_value);
                if (wanted) visit_cell(cell, row, column, visitor);
            }
        }
        if (wanted) visitor.end_sheet();
    }
}

/// libxlsxwriter does not check what it writes to its temporary files, but errno often tells.
template <class Call>
void checked(const Call& call) {
    errno = 0;
    const lxw_error status = call();
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO)
        throw Error(std::generic_category().message(errno));
    if (status != LXW_NO_ERROR) throw Error(lxw_strerror(status));
}

/// Excel would read a text's own "_x000D_" as a character.
std::string guarded_text(std::string_view text) {
    std::string guarded(text);
    // XML can hold none of these, and libxlsxwriter escapes only the other controls.
    std::ranges::replace(guarded, '\0', ' ');
    for (const char* const forbidden : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
        for (std::size_t at = guarded.find(forbidden); at != npos; at = guarded.find(forbidden, at))
            guarded.replace(at, 3, "\uFFFD");
    }
    for (std::size_t at = guarded.find("_x"); at != npos; at = guarded.find("_x", at + 1)) {
        if (guarded.find_first_not_of("0123456789abcdefABCDEF", at + 2) == at + 6 &&
            guarded[at + 6] == '_')
            guarded.insert(std::exchange(at, at + 6), "_x005F");
    }
    // It takes a text in these tags for its own markup.
    if (guarded.starts_with("<r>") && guarded.ends_with("</r>")) guarded += ' ';
    return guarded;
}

class SheetWriter {
public:
    explicit SheetWriter(lxw_workbook* book)
        : sheet_(workbook_add_worksheet(book, nullptr)),
          heading_(workbook_add_format(book)),
          date_(workbook_add_format(book)),
          date_time_(workbook_add_format(book)) {
        if (!sheet_) throw Error("there is no room for a temporary file");
        format_set_bold(heading_);
        format_set_num_format(date_, "yyyy-mm-dd");
        format_set_num_format(date_time_, "yyyy-mm-dd hh:mm:ss");
    }

    void write(const HeldTable& table) {
        const std::size_t rows = table.front().cells.size();
        std::vector<std::vector<std::optional<Time>>> times(table.size());
        for (std::size_t c = 0; c < table.size(); ++c) {
            if (table[c].type >= CellType::date) times[c] = parse_times(table[c].cells);
            worksheet_set_column(sheet_, c, c, width_of(table[c]), nullptr);
            write_text(0, c, table[c].name, heading_);
        }
        worksheet_freeze_panes(sheet_, 1, 0);
        worksheet_autofilter(sheet_, 0, 0, rows, table.size() - 1);
        for (std::size_t row = 0; row < rows; ++row) {
            for (std::size_t c = 0; c < table.size(); ++c) {
                const std::string_view cell = table[c].cells[row];
                if (cell.empty()) continue;
                if (table[c].type >= CellType::date) {
                    constexpr double days_to_1970 = 25'569;
                    write_number(row + 1, c,
                                 days_to_1970 + static_cast<double>(times[c][row].value_or(0)) /
                                                    seconds_per_day,
                                 table[c].type == CellType::date ? date_ : date_time_);
                } else if (const auto number = table[c].type == CellType::text
                                                   ? std::nullopt
                                                   : parse_number(cell)) {
                    write_number(row + 1, c, *number, nullptr);
                } else {
                    write_text(row + 1, c, cell, nullptr);
                }
            }
        }
    }

private:
    /// In characters: enough for the first cells, within reason.
    static double width_of(const TableColumn& column) {
        std::size_t width = column.name.size() + 2;
        for (std::size_t row = 0; row < std::min<std::size_t>(column.cells.size(), 200); ++row)
            width = std::max(width, column.cells[row].size());
        return static_cast<double>(std::min<std::size_t>(width + 2, 60));
    }

    void write_text(std::size_t row, std::size_t column, std::string_view text,
                    lxw_format* format) {
        checked([&] {
            return worksheet_write_string(sheet_, row, column, guarded_text(text).c_str(), format);
        });
    }
    void write_number(std::size_t row, std::size_t column, double number, lxw_format* format) {
        checked([&] { return worksheet_write_number(sheet_, row, column, number, format); });
    }

    lxw_worksheet* sheet_;
    lxw_format* heading_;
    lxw_format* date_;
    lxw_format* date_time_;
};

void write_xlsx(const HeldTable& table, const Path& path) {
    lxw_workbook_options options{};
    options.constant_memory = LXW_TRUE;
    std::unique_ptr<lxw_workbook, void (*)(lxw_workbook*)> book(
        workbook_new_opt(path.c_str(), &options), lxw_workbook_free);
    if (!book) throw std::bad_alloc();
    // A fixed date, so that the same table gives the same bytes.
    lxw_doc_properties properties{};
    properties.created = 946'684'800;
    workbook_set_properties(book.get(), &properties);
    SheetWriter(book.get()).write(table);
    checked([&] { return workbook_close(book.release()); });
}

}  // namespace
}  // namespace lexatlas

extern "C" [[gnu::visibility("default")]] const lexatlas::ExcelModule lexatlas_excel{
    .read_xls = lexatlas::read_xls, .write_xlsx = lexatlas::write_xlsx};
