// CSV and TSV, as people save them.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "corpora/labels.hpp"
#include "corpora/tables/asides.hpp"
#include "corpora/tables/dialect.hpp"
#include "corpora/tables/escapes.hpp"
#include "corpora/tables/fields.hpp"
#include "corpora/tables/record_formats.hpp"
#include "corpora/tables/table.hpp"

namespace lexatlas {
namespace {

/// A title, notes and the header are looked for among this many rows.
constexpr std::size_t sampled_rows = 50;

struct Row {
    std::vector<std::string> cells{};
    std::size_t first = 0;  ///< In bytes.
    std::size_t last = 0;
    bool prose = false;  ///< A space follows a delimiter.

    /// The cells up to the last that is filled.
    [[nodiscard]] std::size_t reach() const {
        std::size_t count = cells.size();
        while (count > 0 && cells[count - 1].empty()) --count;
        return count;
    }
    [[nodiscard]] std::size_t filled() const {
        return cells.size() - std::ranges::count(cells, "");
    }
};

RecordFormat layout_of(const Dialect& dialect) {
    return {.measure = [dialect](std::string_view text, bool complete) {
        return dialect.measure(text, complete).length;
    }};
}

/// The first rows that are not empty.
std::vector<Row> sample_rows(std::string_view text, bool complete, const Dialect& dialect) {
    std::vector<Row> rows;
    CellSplitter splitter(dialect);
    for (std::size_t at = 0; rows.size() < sampled_rows && at < text.size();) {
        const auto [length, quoting] = dialect.measure(text.substr(at), complete);
        if (length == std::string_view::npos) break;
        Row row{.first = at, .last = at + length};
        at += length;
        if (quoting == Dialect::Quoting::broken) continue;
        const std::string_view record = text.substr(row.first, length);
        row.prose = record.find(std::string{dialect.delimiter, ' '}) != std::string_view::npos;
        const StringList& cells = splitter.split(record);
        for (std::size_t c = 0; c < cells.size(); ++c) row.cells.emplace_back(trim(cells[c]));
        if (row.filled() > 0 && !row.cells[0].starts_with("sep=")) rows.push_back(std::move(row));
    }
    return rows;
}

/// One way to read the start of a file.
struct Table {
    Dialect dialect{};
    Row header{};          ///< Or the first row, where there is none.
    std::size_t data = 0;  ///< Where the header and the rows that belong to it end.
    bool names_text = false;
    std::size_t regular_rows = 0;
    bool mostly_regular = false;

    [[nodiscard]] auto merit() const {
        return std::tuple(names_text, header.cells.size() > 1, regular_rows);
    }
};

/// The value of `measure` that most rows have, and how many do.
template <class Measure>
std::pair<std::size_t, std::size_t> commonest(std::span<const Row> rows, const Measure& measure) {
    std::map<std::size_t, std::size_t> counts;
    for (const Row& row : rows) ++counts[std::invoke(measure, row)];
    return *std::ranges::max_element(
        counts, {}, [](const auto& entry) { return std::pair(entry.second, entry.first); });
}

/// Whether a row is part of a table whose rows mostly have this width and reach, and no title.
bool is_regular(const Row& row, std::size_t width, std::size_t reach) {
    if (row.cells.size() != width)
        return !row.prose && row.filled() >= std::max<std::size_t>(reach, 2);
    // pandas leaves its index unnamed.
    return row.filled() >= 2 || row.reach() == width;
}

/// The header is the first row that names a text column, and failing that the first regular one.
Table read_as(const Dialect& dialect, std::string_view text, bool complete, const Input& input) {
    const std::vector<Row> rows = sample_rows(text, complete, dialect);
    Table table{.dialect = dialect};
    if (rows.empty()) return table;
    const auto [width, count] = commonest(rows, [](const Row& row) { return row.cells.size(); });
    const std::size_t reach = commonest(rows, &Row::reach).first;

    auto header = std::ranges::find_if(
        rows, [&](const Row& row) { return input.header && names_a_text(row.cells, input); });
    const auto regular = std::ranges::find_if(
        rows, [&, width = width](const Row& row) { return is_regular(row, width, reach); });
    // "review" far down a file of other columns is a value, and no header.
    table.names_text =
        header != rows.end() && (header <= regular || header->filled() > regular->filled());
    if (!table.names_text) header = regular != rows.end() && input.header ? regular : rows.begin();
    table.header = *header;
    std::vector<std::vector<std::string>> under;
    for (const Row& row : std::span(header + 1, rows.end()) | std::views::take(2))
        under.push_back(row.cells);
    table.data = header[static_cast<std::ptrdiff_t>(further_header_rows(under))].last;
    if (!input.header) table.header.cells.resize(width);
    table.dialect.columns = table.header.cells.size();
    table.regular_rows = count;
    table.mostly_regular = width > 1 && 2 * count > static_cast<std::size_t>(rows.end() - header);
    return table;
}

/// A database's dump writes null as `\N`.
bool has_escaped_null(std::string_view text, char delimiter) {
    const std::string ends{delimiter, '\n', '\r'};
    for (std::size_t at = text.find("\\N", 1); at != npos; at = text.find("\\N", at + 1)) {
        if (ends.find(text[at - 1]) != npos &&
            text.substr(at + 2, 1).find_first_not_of(ends) == npos)
            return true;
    }
    return false;
}

Table read_table(std::string_view text, bool complete, std::string_view delimiters,
                 const Input& input) {
    Table best;
    for (const char delimiter : delimiters) {
        Table table = read_as({.delimiter = delimiter,
                               .quote = input.quote,
                               .escapes = input.escapes || has_escaped_null(text, delimiter)},
                              text, complete, input);
        if (delimiter == delimiters.front() || table.merit() > best.merit())
            best = std::move(table);
    }
    return best;
}

/// In a table of one column, a pair of quotes is how an empty cell is told from an empty line.
bool is_empty_row(std::string_view record, const StringList& cells, const Dialect& dialect) {
    return trim(cells.bytes).empty() &&
           (dialect.columns > 1 || cells.size() > 1 || trim(record).empty());
}

/// Chosen fields as column numbers.
struct Columns {
    std::vector<std::size_t> text{};
    std::vector<std::size_t> kept{};
    std::vector<std::size_t> labels{};
    std::vector<std::string> flag_names{};
    std::size_t id = SIZE_MAX;
    /// The columns up to the last that has a name. Any others are spare.
    std::size_t named = 0;
};

class RowParser {
public:
    RowParser(const Table& table, Columns columns, const Reading& reading)
        : dialect_(table.dialect),
          splitter_(table.dialect),
          columns_(std::move(columns)),
          labels_(columns_.flag_names, reading) {
        if (!reading.input.header || columns_.named < 2) return;
        for (const std::string& name : table.header.cells) header_.push_back(name);
    }

    void operator()(std::string_view record, ParsedChunk& chunk) {
        const StringList& cells = splitter_.split(record);
        if (const bool empty = is_empty_row(record, cells, dialect_);
            empty || cells == header_ || is_total_row(cells)) {
            // It is counted, so that ids keep step with a spreadsheet's rows.
            ++chunk.records;
            if (!empty)
                chunk.trouble.passed_rows.add(
                    {.count = 1, .line = chunk.lines + 1, .reason = printable(trim(record))});
            return;
        }
        const auto cell = [&](std::size_t column) {
            return column < cells.size() ? cells[column] : "";
        };
        text_.clear();
        for (const std::size_t column : columns_.text) append_text(cell(column), chunk);
        bool spilled = false;
        for (std::size_t column = columns_.named; column < cells.size(); ++column) {
            if (trim(cells[column]).empty()) continue;
            if (column >= dialect_.columns) refuse(cells);
            spilled = true;
            if (!columns_.text.empty() && columns_.text.back() + 1 == columns_.named)
                (text_ += cells[column]) += '\n';
        }
        for (const std::size_t column : columns_.labels) labels_.add(cell(column));
        const std::string_view labels = labels_.take();
        if (cells.size() < columns_.named)
            chunk.trouble.short_rows.add({.count = 1, .line = chunk.lines + 1});
        if (spilled) chunk.trouble.spilled_rows.add({.count = 1, .line = chunk.lines + 1});
        chunk.documents.texts.push_back(text_);
        for (const std::size_t column : columns_.kept)
            chunk.documents.records.kept.push_back(cell(column));
        chunk.end_document(cell(columns_.id), labels);
    }

private:
    void append_text(std::string_view cell, ParsedChunk& chunk) {
        if (is_bytes_literal(cell)) {
            text_ += unescape(cell.substr(2, cell.size() - 3));
        } else {
            text_ += cell;
            if (!dialect_.escapes && seems_escaped(cell))
                chunk.trouble.escaped_texts.add({.count = 1, .line = chunk.lines + 1});
        }
        text_ += '\n';
    }

    [[noreturn]] void refuse(const StringList& cells) const {
        bool single_quotes = false;
        for (std::size_t c = 0; c < cells.size(); ++c)
            single_quotes = single_quotes || cells[c].starts_with('\'');
        throw Error(fmt::format("{} fields where the table has {}{}", cells.size(),
                                dialect_.columns,
                                single_quotes ? " (if ' is the quote, give --quote \"'\")" : ""));
    }

    Dialect dialect_;
    CellSplitter splitter_;
    Columns columns_;
    LabelReader labels_;
    StringList header_;  // Files that were joined have it again.
    std::string text_;
};

Columns choose_columns(std::vector<std::string> names, const std::string& file, Reading& reading) {
    const Input& input = reading.input;
    while (input.header && names.back().empty()) names.pop_back();
    std::map<std::string, std::size_t> seen;
    for (std::size_t c = 0; c < names.size(); ++c) {
        if (input.header && input.quote == '"' && names[c].starts_with('\'') &&
            names[c].ends_with('\'')) {
            throw FileError(file, "the header is quoted with '", "give --quote \"'\"");
        }
        if (!input.header || names[c].empty()) names[c] = std::to_string(c + 1);
        // As pandas names them: Labels, Labels.1, Labels.2.
        if (const std::size_t earlier = seen[names[c]]++; earlier > 0)
            names[c] += fmt::format(".{}", earlier);
    }
    const FieldChoice choice = choose_fields(names, file, reading);
    const auto column = [&](const std::string& name) -> std::size_t {
        return name.empty() ? SIZE_MAX : std::ranges::find(names, name) - names.begin();
    };
    Columns columns{
        .flag_names = choice.flag_names, .id = column(choice.id), .named = names.size()};
    std::ranges::transform(choice.labels, std::back_inserter(columns.labels), column);
    std::ranges::transform(choice.text, std::back_inserter(columns.text), column);
    std::ranges::transform(choice.kept, std::back_inserter(columns.kept), column);
    return columns;
}

}  // namespace

TableCells read_cells(std::string_view text, const std::string& source, const Input& input) {
    Table table =
        read_table(text, true, input.delimiter ? std::string(1, *input.delimiter) : ";\t|,", input);
    // One named column of numbers with decimal commas looks like two columns under a title.
    const bool split_numbers = table.dialect.delimiter == ',' && table.header.first > 0 &&
                               table.header.cells.size() == 2 &&
                               parse_count(table.header.cells.back());
    if (split_numbers && !input.delimiter) table = read_table(text, true, ";", input);
    TableCells cells{.delimiter = table.dialect.delimiter};
    CellSplitter splitter(table.dialect);
    const auto take = [&](std::string_view record) {
        try {
            const StringList& row = splitter.split(record);
            if (is_empty_row(record, row, table.dialect)) return;
            cells.rows.emplace_back();
            for (std::size_t c = 0; c < row.size(); ++c)
                cells.rows.back().emplace_back(trim(row[c]));
        } catch (const Error& error) {
            throw Error(fmt::format("{}, line {}: {}", source,
                                    1 + std::count(text.begin(), record.begin(), '\n'),
                                    error.what()));
        }
    };
    for_each_record(layout_of(table.dialect), text.substr(table.header.first), true, take);
    return cells;
}

bool looks_like_table(std::string_view start, const Input& input) {
    if (input.delimiter) return true;
    const Table table = read_table(start, true, ",;\t|", input);
    if (!input.header || !input.text_fields.empty() || !input.label_field.empty() ||
        !input.feature_fields.empty())
        return table.names_text || table.mostly_regular;
    // A table of features names no text, but its labels.
    const bool names_labels = input.text_use != TextUse::required &&
                              std::ranges::any_of(table.header.cells, [](const std::string& cell) {
                                  const std::string name = ascii_lower(cell);
                                  return name == "label" || name == "class" || name == "target";
                              });
    return (table.names_text || names_labels) && table.mostly_regular &&
           table.header.cells.size() > 1;
}

bool sheet_names_a_text(std::string_view start, const Input& input) {
    return read_as({}, start, true, input).names_text;
}

RecordFormat delimited_format(const FileStart& start, InputFormat kind, Reading& reading) {
    const Input& input = reading.input;
    std::string delimiters = kind == InputFormat::tsv ? "\t,;|" : ",;\t|";
    if (input.delimiter) delimiters.assign(1, *input.delimiter);
    const Table table = kind == InputFormat::xlsx
                            ? read_as({}, start.text, start.complete, input)
                            : read_table(start.text, start.complete, delimiters, input);
    RecordFormat format = layout_of(table.dialect);
    format.has_fields = true;
    reading.delimiter = table.dialect.columns > 1 ? table.dialect.delimiter : '\0';
    if (table.header.cells.empty()) {
        format.parse = [splitter = CellSplitter(table.dialect)](std::string_view record,
                                                                ParsedChunk&) mutable {
            if (!trim(splitter.split(record).bytes).empty())
                throw Error("the file does not start with a header");
        };
        return format;
    }
    const std::size_t hint = start.text.starts_with("sep=") ? measure_line(start.text, true) : 0;
    format.preamble = input.header ? table.data : hint;
    if (input.header && table.header.first > 0) {
        reading.journal.note(
            fmt::format("{}: skipped what stands above the header: \"{}\"", start.name,
                        printable(trim(start.text.substr(0, table.header.first)))));
    }
    if (input.header && table.data > table.header.last) {
        reading.journal.note(fmt::format(
            "{}: skipped what describes the columns under the header: \"{}\"", start.name,
            printable(trim(start.text.substr(table.header.last, table.data - table.header.last)))));
    }
    format.parse =
        RowParser(table, choose_columns(table.header.cells, start.name, reading), reading);
    return format;
}

}  // namespace lexatlas
