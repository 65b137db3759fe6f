#pragma once

#include <functional>
#include <span>

#include "core/journal.hpp"
#include "core/output_file.hpp"
#include "corpora/documents.hpp"
#include "corpora/options.hpp"
#include "corpora/tables/held_table.hpp"

namespace lexatlas {

/// From `xlsx` on, cells have types.
enum class TableFormat : std::uint8_t { json_lines, csv, tsv, xlsx, parquet, arrow };

/// By the file's name. One that says nothing means JSON Lines, and one that promises any other
/// format is refused.
TableFormat table_format_of(const OutputFile& file);

/// Throws if the file's format needs a library that is missing, so that no work is done in vain.
void require_library(const OutputFile& file);

/// Keeps all the fields that the input's tables share, unless some are asked for. A pipe cannot be
/// looked at beforehand, so it gives none.
void keep_all_fields(Input& input);

/// Some rows of a table, which one thread makes cell by cell.
class TableRows {
public:
    explicit TableRows(TableFormat format) : format_(format) {}

    /// In a column of numbers, this is a number that has been formatted.
    TableRows& text(std::string_view text);
    /// Six significant digits; whole numbers in full.
    TableRows& number(double number);
    /// An empty cell for `no_index`.
    TableRows& index(Index index);
    /// Adds the first so many kept fields of document `d`.
    TableRows& kept(const Records& records, std::size_t d, std::size_t fields);
    void end();

    /// The rows so far, as CSV or TSV.
    [[nodiscard]] const std::string& delimited() const { return delimited_; }

private:
    friend class TableWriter;
    void separate();

    TableFormat format_;
    std::string delimited_;
    bool row_begun_ = false;
    StringList cells_;
};

/// Writes a table in any format but JSON Lines. CSV and TSV are written as they come, and the
/// others are held until `finish`.
class TableWriter {
public:
    /// The kept fields come last, and get the type that all their cells have.
    TableWriter(OutputFile& file, HeldTable columns, std::span<const std::string> kept_fields = {});

    /// Adds the rows for items 0 to `count`, in order, while all threads make them.
    void write(std::size_t count, const std::function<void(std::size_t, TableRows&)>& add_rows);
    /// Leaves the file to be committed.
    void finish(Journal& journal);

private:
    void take(const TableRows& rows);
    void settle_kept_columns();

    OutputFile& file_;
    TableFormat format_;
    HeldTable table_;
    std::size_t first_kept_;
};

}  // namespace lexatlas
