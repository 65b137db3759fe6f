#include "corpora/sheets/sheet.hpp"

#include <fmt/format.h>

#include "corpora/io/limits.hpp"
#include "corpora/tables/record_formats.hpp"

namespace lexatlas {
namespace {

void append_quoted(std::string_view cell, std::string& csv) {
    csv += '"';
    for (std::size_t quote = cell.find('"'); quote != npos; quote = cell.find('"')) {
        csv.append(cell.substr(0, quote + 1)) += '"';
        cell.remove_prefix(quote + 1);
    }
    csv.append(cell) += '"';
}

[[noreturn]] void refuse_cells_past(std::size_t limit) {
    throw Error("its cells unpack to more than " + format_bytes(limit));
}

}  // namespace

void CellStore::spend(std::size_t bytes) {
    spent_ += bytes;
    if (spent_ > max_sheet_bytes) refuse_cells_past(max_sheet_bytes);
}

std::string_view CellStore::keep(std::string_view text) {
    if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < text.size()) {
        const std::size_t size = std::max(text.size(), chunk_bytes);
        spend(size);
        blocks_.emplace_back().reserve(size);
    }
    const std::string& block = blocks_.back() += text;
    return std::string_view(block).substr(block.size() - text.size());
}

void Sheet::add(std::size_t row, std::size_t column, std::string_view text) {
    constexpr std::size_t most_rows = std::size_t{1} << 24;
    constexpr std::size_t most_columns = std::size_t{1} << 14;
    if (text.empty()) return;
    if (row >= most_rows || column >= most_columns) throw Error("a cell lies outside its sheet");
    const Cell cell{.row = static_cast<std::uint32_t>(row),
                    .column = static_cast<std::uint32_t>(column),
                    .text = text};
    if (!empty() &&
        std::tie(cell.row, cell.column) <= std::tie(cells_.back().row, cells_.back().column))
        throw Error(fmt::format("the cells of row {} are out of order", row + 1));
    store_->spend(sizeof cell);
    width_ = std::max(width_, column + 1);
    // Cells may share a text, and one far to the right makes all rows as long.
    text_bytes_ += text.size();
    if (text_bytes_ + (row + 1) * width_ > 2 * max_sheet_bytes)
        refuse_cells_past(2 * max_sheet_bytes);
    cells_.push_back(cell);
}

std::function<std::string_view()> Sheet::as_csv(std::shared_ptr<const Sheet> sheet) {
    const auto first = sheet->cells_.begin();
    return [sheet = std::move(sheet), cell = first, row = std::size_t{0},
            csv = std::string()]() mutable -> std::string_view {
        const auto end = sheet->cells_.end();
        for (csv.clear(); cell != end && csv.size() < chunk_bytes / 8; ++row) {
            std::size_t column = 0;
            for (; cell != end && cell->row == row; ++cell) {
                csv.append(cell->column - std::exchange(column, cell->column), ',');
                append_quoted(cell->text, csv);
            }
            csv.append(sheet->width_ - 1 - column, ',') += '\n';
        }
        return csv;
    };
}

std::shared_ptr<Sheet> SheetChoice::begin(const std::string& name, bool hidden) {
    store_->spend(sizeof(Sheet) + name.size());
    names_.push_back(name);
    // A name counts for more than a number, which is why that does not settle it.
    const bool named = ascii_lower(trim(name)) == ascii_lower(trim(input_.sheet));
    const bool numbered = parse_count(input_.sheet) == names_.size();
    if (settled_ || (input_.sheet.empty() ? hidden : !named && !numbered)) return nullptr;
    settled_ = named && !input_.sheet.empty();
    return std::make_shared<Sheet>(name, store_);
}

void SheetChoice::end(std::shared_ptr<Sheet> sheet) {
    if (input_.sheet.empty()) {
        if (sheet->empty()) return;
        settled_ = sheet_names_a_text(Sheet::as_csv(sheet)(), input_);
        if (chosen_ && !settled_) return;
    }
    chosen_ = std::move(sheet);
}

std::string shown_number(double number) {
    return fmt::format("{:.15g}", number + 0.0);
}

}  // namespace lexatlas
