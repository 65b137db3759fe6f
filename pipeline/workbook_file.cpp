#include "pipeline/workbook_file.hpp"

#include <fmt/format.h>

#include <numeric>

#include "corpora/excel/excel_module.hpp"
#include "corpora/sheets/package.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t cell_characters = 32'767;

/// Cuts the cells that are too long for Excel, and returns how many there were.
std::size_t cut_to_fit(StringList& cells) {
    const auto fits = [](std::string_view cell) {
        // Any four-byte character counts twice, and `_x` may have to be escaped.
        const auto units = [](unsigned char c) {
            return ((c & 0xC0) != 0x80 ? 1U : 0U) + (c >= 0xF0 ? 1U : 0U) + (c == '_' ? 6U : 0U);
        };
        return cell.size() < cell_characters / 7 ||
               std::transform_reduce(cell.begin(), cell.end(), std::size_t{0}, std::plus{},
                                     units) <= cell_characters;
    };
    std::size_t count = 0;
    StringList fitted;
    for (std::size_t row = 0; row < cells.size(); ++row) {
        std::string_view cell = cells[row];
        count += fits(cell) ? 0 : 1;
        while (!fits(cell)) cell = first_bytes(cell, cell.size() - cell.size() / 100);
        fitted.push_back(cell);
    }
    cells = std::move(fitted);
    return count;
}

/// How much a workbook holds.
struct Contents final : XmlVisitor {
    std::size_t cells = 0;
    std::size_t bytes = 0;

    void open(std::string_view name, const XmlAttributes& /*attributes*/) override {
        cells += name == "c" ? 1 : 0;
    }
    void characters(std::string_view text) override { bytes += text.size(); }
};

/// libxlsxwriter packs its temporary files without checking that they were written, so on a full
/// disk it succeeds with parts missing. Only reading them back can tell.
bool is_whole(const WholeFile& workbook, const HeldTable& table) {
    Contents found;
    try {
        Package package(workbook);
        ByteStream archive(workbook.raw());
        while (const std::optional<Path> part = archive.next_member())
            package.visit(part->native(), found);
    } catch (const Error&) {
        return false;
    }
    Contents wanted;
    for (const TableColumn& column : table) {
        ++wanted.cells;
        for (std::size_t row = 0; row < column.cells.size(); ++row)
            wanted.cells += column.cells[row].empty() ? 0 : 1;
        if (column.type == CellType::text) wanted.bytes += column.cells.bytes.size();
    }
    return found.cells == wanted.cells && found.bytes >= wanted.bytes;
}

}  // namespace

void write_workbook(HeldTable table, OutputFile& file, Journal& journal) {
    const std::string name = file.path();
    std::size_t cut = 0;
    for (TableColumn& column : table) cut += cut_to_fit(column.cells);
    if (cut > 0) {
        journal.warn(
            fmt::format("{}: cut {} to the {} that a cell holds; .csv and .parquet keep them whole",
                        name, counted(cut, "text"), counted(cell_characters, "character")));
    }
    const MemoryFile memory;
    try {
        excel_module().write_xlsx(table, memory.path());
    } catch (const Error& error) {
        throw Error(fmt::format("{}: cannot write: {}", name, error.what()));
    }
    const WholeFile workbook = WholeFile::of_file(memory.path());
    if (!is_whole(workbook, table))
        throw Error(name + ": cannot write: a temporary file was cut short; make room in /tmp");
    file.write(workbook.bytes);
}

}  // namespace lexatlas
