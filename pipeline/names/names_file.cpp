#include "pipeline/names/names_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "corpora/io/text.hpp"
#include "corpora/tables/binary_tables.hpp"
#include "corpora/tables/table.hpp"

namespace lexatlas {
namespace {

constexpr std::array<std::string_view, 6> column_names{"cluster", "label", "name",
                                                       "level",   "split", "document"};
constexpr std::size_t required_columns = 3;

using Cells = std::array<std::string_view, column_names.size()>;
using Row = std::vector<std::string>;

/// Undoes the apostrophe that keeps a spreadsheet from running a name.
std::string_view unguarded(std::string_view cell) {
    const bool guarded = cell.starts_with('\'') && trim(cell.substr(1)).find_first_of("=+-@") == 0;
    return guarded ? trim(cell.substr(1)) : cell;
}

Index number_in(std::string_view cell, std::string_view column) {
    const std::uint64_t number = parse_count(canonical_label(cell)).value_or(no_index);
    if (number < no_index) return number;
    throw Error(
        fmt::format(R"(the {} must be a number from 0, not "{}")", column, printable(cell)));
}

bool says_yes(std::string_view cell) {
    const std::string word = ascii_lower(cell);
    if (word == "yes" || word == "true") return true;
    if (word.empty() || word == "no" || word == "false") return false;
    throw Error(fmt::format(R"(split must be "yes" or empty, not "{}")", printable(cell)));
}

Edit edit_of(const Cells& cells) {
    const auto& [cluster, label, name, level, split, document] = cells;
    Edit edit{.level = level.empty() ? no_index : number_in(level, "level"),
              .topic = number_in(cluster, "cluster"),
              .label = std::string(label),
              .name = std::string(name),
              .split = says_yes(split),
              .document = std::string(document)};
    if (!document.empty() && (edit.split || !name.empty()))
        throw Error("a row that moves a document cannot name or split; give that a row of its own");
    return edit;
}

/// Where each column is in the file; past the header's end for one that it lacks.
std::vector<std::size_t> find_columns(const Row& header, const std::string& source) {
    std::vector<std::size_t> places;
    for (const std::string_view name : column_names) {
        const auto found = std::ranges::find(header, name, ascii_lower);
        if (found == header.end() && places.size() < required_columns) {
            throw Error(fmt::format(R"({}: has no column "{}"; a names file has the header {})",
                                    source, name, fmt::join(column_names, ",")));
        }
        places.push_back(found - header.begin());
    }
    return places;
}

}  // namespace

NamesFile NamesFile::read(const Path& path) {
    NamesFile file{.source = path.string()};
    Journal silent;
    std::string text = read_table_text(path, {.text_fields = {"name"}}, silent);
    if (repair_utf8(text) > 0)
        throw Error(file.source + R"(: is not in UTF-8; save it as "CSV UTF-8")");
    const std::vector<Row> rows = read_cells(text, file.source, {.text_fields = {"name"}}).rows;
    const Row header = rows.empty() ? Row() : rows.front();
    const std::vector<std::size_t> places = find_columns(header, file.source);
    for (const Row& row : std::span(rows).subspan(1)) {
        try {
            const std::size_t width = std::min(row.size(), header.size());
            if (!std::all_of(row.data() + width, std::to_address(row.end()),
                             [](const std::string& cell) { return cell.empty(); }))
                throw Error("it has more cells than the header; quote any text that has a comma");
            Cells cells;
            std::ranges::transform(places, cells.begin(), [&](std::size_t place) {
                return place < width ? unguarded(row[place]) : "";
            });
            file.edits.push_back(edit_of(cells));
        } catch (const Error& error) {
            throw Error(fmt::format(R"({}, the row "{}": {})", file.source,
                                    printable(fmt::format("{}", fmt::join(row, ","))),
                                    error.what()));
        }
    }
    return file;
}

StringList NamesFile::cells() const {
    StringList cells;
    for (const auto& [level, topic, label, name, split, document] : edits) {
        for (const std::string& cell : {std::to_string(topic), label, name, std::to_string(level),
                                        std::string(split ? "yes" : ""), document})
            cells.push_back(cell);
    }
    return cells;
}

NamesFile NamesFile::of_cells(const StringList& cells, std::string source) {
    NamesFile file{.source = std::move(source), .stored = true};
    Cells row;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        row.at(i % row.size()) = cells[i];
        if ((i + 1) % row.size() == 0) file.edits.push_back(edit_of(row));
    }
    return file;
}

}  // namespace lexatlas
