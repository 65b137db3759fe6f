#include "pipeline/table_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/csv_row.hpp"
#include "core/pieces.hpp"
#include "corpora/arrow/arrow_module.hpp"
#include "corpora/source.hpp"
#include "pipeline/workbook_file.hpp"

namespace lexatlas {

TableFormat table_format_of(const OutputFile& file) {
    using enum TableFormat;
    constexpr auto written =
        std::to_array<std::pair<std::string_view, TableFormat>>({{".csv", csv},
                                                                 {".tsv", tsv},
                                                                 {".tab", tsv},
                                                                 {".xlsx", xlsx},
                                                                 {".parquet", parquet},
                                                                 {".pq", parquet},
                                                                 {".arrow", arrow},
                                                                 {".feather", arrow}});
    for (const auto& [extension, format] : written) {
        if (file.has_extension(extension)) return format;
    }
    for (const std::string_view other : split(
             ".html .htm .xml .svg .png .pdf .md .rtf .doc .docx .odt .pptx .xls .xlsm .xlsb .ods "
             ".npy .npz .pkl .pickle .h5 .orc .avro .db .sqlite .yaml .yml .gz .bz2 .xz .zst .zip "
             ".tar",
             ' ')) {
        if (!file.has_extension(other)) continue;
        throw UsageError(
            fmt::format("{}: results are not written as {}; name the file .jsonl, .csv, .tsv, "
                        ".xlsx, .parquet or .arrow",
                        file.path().string(), other));
    }
    return json_lines;
}

void require_library(const OutputFile& file) {
    if (table_format_of(file) > TableFormat::xlsx) arrow_module(file.path());
}

void keep_all_fields(Input& input) {
    const auto is_pipe = [](const Path& path) {
        return path == "-" || !(is_regular_file(path) || is_directory(path));
    };
    if (!input.keep_fields.empty() || std::ranges::any_of(input.paths, is_pipe)) return;
    Journal silent;
    Reading reading{.input = input, .labels = LabelUse::ignored, .journal = silent};
    reading.input.text_use = TextUse::ignored;  // A table of features has none.
    std::optional<std::vector<std::string>> shared;
    for (const Path& path : input.paths) {
        for (const Sources sources = open_input(path, reading); sources();) {
            const std::vector<std::string> names = std::exchange(reading.field_names, {});
            if (!shared) shared = names;
            std::erase_if(*shared,
                          [&](const auto& name) { return std::ranges::count(names, name) == 0; });
            if (shared->empty()) return;
        }
    }
    input.keep_fields = shared.value_or(input.keep_fields);
}

void TableRows::separate() {
    if (std::exchange(row_begun_, true)) delimited_ += format_ == TableFormat::tsv ? '\t' : ',';
}

TableRows& TableRows::text(std::string_view text) {
    if (format_ >= TableFormat::xlsx) {
        cells_.push_back(text);
    } else {
        separate();
        CsvRow(delimited_).text(text);
    }
    return *this;
}

TableRows& TableRows::number(double number) {
    std::string digits;
    CsvRow(digits).number(number);
    return text(digits);
}

TableRows& TableRows::index(Index index) {
    const fmt::format_int number(index);
    const std::string_view digits(number.data(), index == no_index ? 0 : number.size());
    if (format_ >= TableFormat::xlsx) return text(digits);
    separate();
    delimited_ += digits;
    return *this;
}

TableRows& TableRows::kept(const Records& records, std::size_t d, std::size_t fields) {
    const std::size_t first = records.kept.size() / records.size() * d;
    for (std::size_t k = 0; k < fields; ++k) text(records.kept[first + k]);
    return *this;
}

void TableRows::end() {
    if (std::exchange(row_begun_, false)) delimited_ += '\n';
}

TableWriter::TableWriter(OutputFile& file, HeldTable columns,
                         std::span<const std::string> kept_fields)
    : file_(file),
      format_(table_format_of(file)),
      table_(std::move(columns)),
      first_kept_(table_.size()) {
    for (const std::string& name : kept_fields) table_.emplace_back(name);
    require_library(file);
    if (format_ >= TableFormat::xlsx) return;
    TableRows header(format_);
    for (const TableColumn& column : table_) header.text(column.name);
    header.end();
    file.write(std::string(byte_order_mark) + header.delimited_);
}

void TableWriter::write(std::size_t count,
                        const std::function<void(std::size_t, TableRows&)>& add_rows) {
    make_in_pieces(count, 1, TableRows(format_), add_rows,
                   [&](const TableRows& rows) { take(rows); });
}

void TableWriter::take(const TableRows& rows) {
    file_.write(rows.delimited_);
    for (std::size_t i = 0; i < rows.cells_.size(); ++i)
        table_[i % table_.size()].cells.push_back(rows.cells_[i]);
    if (format_ == TableFormat::xlsx && table_.front().cells.size() > most_sheet_rows) {
        throw Error(fmt::format("{}: a sheet holds only {}; write .csv or .parquet",
                                file_.path().string(), counted(most_sheet_rows, "row")));
    }
}

/// Programs find a column by its name, so no two may share one.
void TableWriter::settle_kept_columns() {
    HeldTable settled;
    std::set<std::string> names;
    for (std::size_t c = 0; TableColumn& column : table_) {
        if (c++ >= first_kept_) {
            if (ascii_lower(column.name) == settled.front().name &&
                column.cells == settled.front().cells)
                continue;
            column.type = type_of(column.cells);
        }
        while (!names.insert(ascii_lower(column.name)).second) column.name.insert(0, "input_");
        settled.push_back(std::move(column));
    }
    table_ = std::move(settled);
}

void TableWriter::finish(Journal& journal) {
    if (format_ < TableFormat::xlsx) return;
    settle_kept_columns();
    if (format_ == TableFormat::xlsx) {
        write_workbook(std::move(table_), file_, journal);
    } else {
        arrow_module(file_.path())
            .write(table_, format_ == TableFormat::parquet,
                   [&](std::string_view bytes) { file_.write(bytes); });
    }
}

}  // namespace lexatlas
