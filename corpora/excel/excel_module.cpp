#include "corpora/excel/excel_module.hpp"

#include <fmt/format.h>
#include <gsf/gsf.h>
#include <xlsxwriter.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "core/dates.hpp"
#include "core/error.hpp"

namespace lexatlas {
namespace {

template <class Object>
auto owned(Object* object) {
    return std::unique_ptr<Object, void (*)(void*)>(object, g_object_unref);
}

std::string workbook_stream(std::string_view file) {
    // libgsf would print its complaints.
    for (const char* domain : {"libgsf", "libgsf:msole"})
        g_log_set_handler(
            domain, G_LOG_LEVEL_MASK, [](const char*, GLogLevelFlags, const char*, void*) {},
            nullptr);
    const auto input = owned(gsf_input_memory_new(
        reinterpret_cast<const guint8*>(std::to_address(file.begin())), std::ssize(file), FALSE));
    const auto compound = owned(gsf_infile_msole_new(input.get(), nullptr));
    if (!compound) throw Error("it is cut short or damaged");
    for (const char* name : {"Workbook", "WORKBOOK", "Book"}) {
        const auto stream = owned(gsf_infile_child_by_name(compound.get(), name));
        if (!stream) continue;
        std::string bytes(std::clamp<gsf_off_t>(gsf_input_size(stream.get()), 0, std::ssize(file)),
                          0);
        if (!gsf_input_read(stream.get(), bytes.size(), reinterpret_cast<guint8*>(bytes.data())))
            throw Error("it is cut short or damaged");
        return bytes;
    }
    throw Error("it has a password, or is an Office file but no spreadsheet");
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
    .workbook_stream = lexatlas::workbook_stream, .write_xlsx = lexatlas::write_xlsx};
