#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "corpora/io/whole_file.hpp"
#include "corpora/options.hpp"

namespace lexatlas {

/// The texts of a workbook's cells, within `max_sheet_bytes`. They never move.
class CellStore {
public:
    std::string_view keep(std::string_view text);
    /// Counts memory that is held elsewhere.
    void spend(std::size_t bytes);

private:
    std::deque<std::string> blocks_;
    std::size_t spent_ = 0;
};

/// The cells of one sheet that are not empty.
class Sheet {
public:
    Sheet(std::string name, std::shared_ptr<CellStore> store)
        : name_(std::move(name)), store_(std::move(store)) {}

    /// Cells come in reading order, and count from 0. The text must be the store's.
    void add(std::size_t row, std::size_t column, std::string_view text);
    /// For a formula that was saved without its result.
    void note_formula() { ++bare_formulas_; }

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool empty() const { return cells_.empty(); }
    [[nodiscard]] std::size_t bare_formulas() const { return bare_formulas_; }
    /// Gives the sheet as a spreadsheet would save it as CSV, piece by piece, so that titles,
    /// headers and totals are found in one way for all tables.
    static std::function<std::string_view()> as_csv(std::shared_ptr<const Sheet> sheet);

private:
    struct Cell {
        std::uint32_t row;
        std::uint32_t column;
        std::string_view text;
    };

    std::string name_;
    std::shared_ptr<CellStore> store_;
    std::deque<Cell> cells_;
    std::size_t width_ = 2;  // So that an empty row is no empty line.
    std::size_t text_bytes_ = 0;
    std::size_t bare_formulas_ = 0;
};

/// Picks one of a workbook's sheets as they go by: the one asked for, else the first visible one
/// whose header names a text, else the first that has any cells.
class SheetChoice {
public:
    explicit SheetChoice(const Input& input) : input_(input) {}

    /// Called for every sheet in turn. Null if its cells are not needed.
    std::shared_ptr<Sheet> begin(const std::string& name, bool hidden);
    void end(std::shared_ptr<Sheet> sheet);

    [[nodiscard]] CellStore& store() const { return *store_; }
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
    /// Null if none fits.
    [[nodiscard]] const std::shared_ptr<Sheet>& chosen() const { return chosen_; }

private:
    const Input& input_;
    std::shared_ptr<CellStore> store_ = std::make_shared<CellStore>();
    std::vector<std::string> names_;
    std::shared_ptr<Sheet> chosen_;
    bool settled_ = false;
};

/// A number to the 15 digits that a spreadsheet shows.
std::string shown_number(double number);

// Their errors do not name the file.
void read_xlsx(const WholeFile& file, SheetChoice& choice);
void read_ods(const WholeFile& file, SheetChoice& choice);
void read_xls(const WholeFile& file, SheetChoice& choice);

}  // namespace lexatlas
