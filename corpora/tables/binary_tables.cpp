#include "corpora/tables/binary_tables.hpp"

#include <fmt/format.h>

#include "corpora/formats.hpp"
#include "corpora/io/limits.hpp"
#include "corpora/io/text.hpp"
#include "corpora/sheets/package.hpp"
#include "corpora/sheets/sheet.hpp"
#include "corpora/tables/record_formats.hpp"

namespace lexatlas {
namespace {

constexpr std::string_view compound_file = "\xD0\xCF\x11\xE0";

bool starts_as_arrow(std::string_view start) {
    return start.starts_with("PAR1\x15") || start.starts_with({"ARROW1\0\0", 8}) ||
           start.starts_with("\xFF\xFF\xFF\xFF");
}

void read_workbook(const WholeFile& file, SheetChoice& choice) {
    try {
        if (file.bytes.starts_with(compound_file)) {
            read_xls(file, choice);
        } else if (Package(file).has("content.xml")) {
            read_ods(file, choice);
        } else {
            read_xlsx(file, choice);
        }
    } catch (const FileError&) {
        throw;
    } catch (const Error& error) {
        throw FileError(file.name, error.what(), "save the sheet anew, as .xlsx or CSV");
    }
}

/// The sheet that `input` chooses, as CSV. Nothing if the file is no spreadsheet.
std::optional<RawBytes> open_sheet(const WholeFile& file, const Input& input, Journal& journal) {
    if (!file.bytes.starts_with(compound_file) && !file.bytes.starts_with("PK\3\4"))
        return std::nullopt;
    SheetChoice choice(input);
    read_workbook(file, choice);
    const std::shared_ptr<Sheet> sheet = choice.chosen();
    if (!sheet && !input.sheet.empty()) {
        throw FileError(file.name,
                        fmt::format("no sheet \"{}\" among {}", printable(input.sheet),
                                    quoted_list(choice.names())),
                        "check --sheet");
    }
    if (!sheet)
        throw FileError(file.name, "no visible sheet has any cells",
                        "check the file, or give --sheet");
    if (choice.names().size() > 1 && input.sheet.empty()) {
        journal.note(fmt::format("{}: reading the sheet \"{}\" of {} (--sheet chooses otherwise)",
                                 file.name, printable(sheet->name()), quoted_list(choice.names())));
    }
    if (sheet->bare_formulas() > 0) {
        journal.warn(fmt::format(
            "{}: took {} with no stored result as empty; open and save the file in a spreadsheet",
            file.name, counted(sheet->bare_formulas(), "formula")));
    }
    return RawBytes{.name = file.name, .read = Sheet::as_csv(sheet)};
}

/// Null if it starts as none of the formats does.
std::unique_ptr<Source> open_by_start(const WholeFile& file, Reading& reading) {
    if (starts_as_arrow(file.bytes) || file.bytes.starts_with("PAR1") ||
        file.bytes.starts_with("PARE"))
        return open_arrow(file, reading);
    if (std::optional<RawBytes> sheet = open_sheet(file, reading.input, reading.journal))
        return open_sheet_records(std::make_shared<ByteStream>(std::move(*sheet)), reading);
    return nullptr;
}

}  // namespace

bool starts_as_binary_table(std::string_view start) {
    const bool ods = start.starts_with("PK\3\4") &&
                     start.substr(0, 100).find("opendocument.spreadsheet") != npos;
    return ods || starts_as_arrow(start) || start.starts_with(compound_file);
}

std::string read_table_text(const Path& path, const Input& input, Journal& journal) {
    const InputFormat format =
        input.format == InputFormat::automatic ? format_by_name(path) : input.format;
    if (is_binary_table(format)) {
        if (std::optional<RawBytes> sheet = open_sheet(WholeFile::of_file(path), input, journal))
            return ByteStream(std::move(*sheet)).read_all(max_record_bytes);
    }
    return decode(ByteStream(RawBytes::of_file(path)).read_all(max_record_bytes), input.encoding);
}

std::unique_ptr<Source> open_binary_table(const WholeFile& file, Reading& reading) {
    if (auto table = open_by_start(file, reading)) return table;
    const WholeFile unpacked =
        WholeFile::of_memory(file.name, ByteStream(file.raw()).read_all(max_sheet_bytes));
    if (auto table = open_by_start(unpacked, reading)) return table;

    const std::string_view plain = unpacked.bytes;
    // Web applications often export CSV, a page or Excel 2003's XML under a spreadsheet's name.
    if (trim(decode(plain.substr(0, 1024), {})).starts_with('<')) {
        throw FileError(file.name, "is HTML or XML under a table's name",
                        "open it in a spreadsheet, and save it as .xlsx");
    }
    if (trim(plain).size() < 4 || is_binary(decode(plain.substr(0, 4096), {})))
        throw FileError(file.name, "is no spreadsheet, Parquet or Arrow file",
                        "fetch or save the file again");
    return open_records(std::make_shared<ByteStream>(unpacked.raw()), "table.csv", {}, reading);
}

}  // namespace lexatlas
