// Values are moved as text, so numbers keep their digits and the records' parser finds any fault.
#include "corpora/tables/json_shapes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/json.hpp"
#include "corpora/io/limits.hpp"
#include "corpora/tables/fields.hpp"

namespace lexatlas {
namespace {

/// A member of an object, or an item of a list.
struct Part {
    std::string_view key;  ///< With its quotes.
    std::string_view value;

    [[nodiscard]] std::string_view name() const {
        return key.size() < 2 ? key : key.substr(1, key.size() - 2);
    }
    [[nodiscard]] bool is_object() const { return value.starts_with('{'); }
    [[nodiscard]] bool is_list() const { return value.starts_with('['); }
};
using Parts = std::vector<Part>;

/// Where the string that opens at `at` is closed.
std::size_t end_of_string(std::string_view json, std::size_t at) {
    for (++at; at < json.size() && json[at] != '"'; ++at) at += json[at] == '\\' ? 1 : 0;
    return at;
}

/// The first so many parts of an object or list. None if it is neither, or is never closed.
Parts parts_of(std::string_view json, std::size_t most = max_record_bytes / 16) {
    Parts parts;
    std::string_view key;
    std::size_t depth = 0;
    for (std::size_t at = 0, start = 1; at < json.size() && (depth > 0 || at == 0); ++at) {
        const char c = json[at];
        if (c == '"') {
            at = end_of_string(json, at);
        } else if (c == '{' || c == '[') {
            ++depth;
        } else if (depth == 1 && (c == ':' || c == ',' || c == '}' || c == ']')) {
            const std::string_view piece = trim(json.substr(start, at - start));
            start = at + 1;
            if (c != ':' && !piece.empty()) parts.push_back({.key = key, .value = piece});
            key = c == ':' ? piece : "";
            if (c == '}' || c == ']' || parts.size() == most) return parts;
        } else if (c == '}' || c == ']') {
            --depth;
        }
    }
    return {};
}

Parts all_parts_of(std::string_view json) {
    Parts parts = parts_of(json);
    if (parts.size() == max_record_bytes / 16) throw Error("a JSON list has too many items");
    return parts;
}

bool has_a_text(const Parts& members, const Input& input) {
    std::vector<std::string> names;
    for (const Part& member : members) {
        if (member.value.starts_with('"')) names.emplace_back(member.name());
    }
    return names_a_text(names, input);
}

/// A list of so many objects. `append_members(row, text)` ends each member with a comma.
template <class Append>
std::string list_of(std::size_t rows, const Append& append_members) {
    std::string text = "[";
    for (std::size_t row = 0; row < rows; ++row) {
        append_members(row, text += '{');
        if (text.back() == ',') text.pop_back();
        text += "},\n";
        if (text.size() > 2 * max_record_bytes - chunk_bytes)
            throw Error("its records take more than " + format_bytes(2 * max_record_bytes));
    }
    return text += ']';
}

void append_member(std::string_view key, std::string_view value, std::string& text) {
    const std::string_view quote = key.starts_with('"') ? "" : "\"";
    fmt::format_to(std::back_inserter(text), "{0}{1}{0}:{2},", quote, key, value);
}

/// Columns that have no names get their numbers.
std::string list_of_rows(std::span<const Part> rows, const Parts& names) {
    return list_of(rows.size(), [&](std::size_t row, std::string& text) {
        for (std::size_t c = 0; const Part& cell : parts_of(rows[row].value)) {
            append_member(c < names.size() ? std::string(names[c].value) : std::to_string(c + 1),
                          cell.value, text);
            ++c;
        }
    });
}

std::optional<ReshapedJson> reshape_list(std::string_view json, const Input& input) {
    const Parts items = all_parts_of(json);
    if (items.empty()) return std::nullopt;
    if (!items.front().is_list()) {
        const auto append = [&](std::size_t row, std::string& text) {
            append_member("text", items[row].value, text);
        };
        return ReshapedJson{.records = list_of(items.size(), append), .shape = "a list of texts"};
    }
    const Parts header = parts_of(items.front().value);
    if (!header.empty() && header.front().is_object())
        return ReshapedJson{.records = std::string(json), .shape = "lists of records"};
    Parts as_members = header;
    for (Part& cell : as_members) cell.key = cell.value;
    const bool named = input.header && has_a_text(as_members, input);
    return ReshapedJson{
        .records = list_of_rows(std::span(items).subspan(named ? 1 : 0), named ? header : Parts()),
        .shape = "a list of rows"};
}

/// Lines up the cells of a table by column, of which some may be missing, by their keys.
void align_by_key(std::vector<Parts>& columns) {
    const auto same_keys = [&](const Parts& column) {
        return std::ranges::equal(column, columns.front(), {}, &Part::key, &Part::key);
    };
    if (std::ranges::all_of(columns, same_keys)) return;
    StringSet keys;
    for (const Part& cell : *std::ranges::max_element(columns, {}, &Parts::size))
        keys.insert(cell.key);
    for (const Part& cell : columns | std::views::join) keys.insert(cell.key);
    if (keys.size() * columns.size() > max_record_bytes / 32)
        throw Error("a JSON table has too many cells");
    for (Parts& column : columns) {
        Parts aligned(keys.size(), {.key = "", .value = "null"});
        for (const Part& cell : column) aligned[keys.find(cell.key)] = cell;
        column = std::move(aligned);
    }
}

/// {"text": {"0": "a"}, ...} or {"text": ["a"], ...}
std::optional<ReshapedJson> reshape_columns(const Parts& members, const Input& input) {
    const bool lists = members.front().is_list();
    std::vector<Parts> columns;
    std::vector<std::string> names;
    for (const Part& member : members) {
        if (lists ? !member.is_list() : !member.is_object()) return std::nullopt;
        const Parts& column = columns.emplace_back(all_parts_of(member.value));
        if (column.empty() || (lists && column.size() != columns.front().size()))
            return std::nullopt;
        names.emplace_back(member.name());
    }
    // Otherwise it may be a table by index, or lists of records.
    const auto holds_records = [](const Parts& column) { return column.front().is_object(); };
    const bool numbered = lists || parse_count(columns.front().front().name());
    const bool keyed =
        names_a_text(names, input) && columns.front().front().key == columns.back().front().key;
    if ((!numbered && !keyed) || std::ranges::all_of(columns, holds_records)) return std::nullopt;
    align_by_key(columns);
    const auto append = [&](std::size_t row, std::string& text) {
        for (std::size_t c = 0; c < columns.size(); ++c)
            append_member(members[c].key, columns[c][row].value, text);
    };
    return ReshapedJson{.records = list_of(columns.front().size(), append),
                        .shape = "a table by column"};
}

/// {"a1": {"text": ...}, ...}. The keys are the ids that the records lack.
std::optional<ReshapedJson> reshape_index(const Parts& members, const Input& input) {
    const auto is_record = [&](const Part& member) {
        return member.is_object() && has_a_text(parts_of(member.value), input);
    };
    if (!std::ranges::all_of(members, &Part::is_object) ||
        std::ranges::count_if(members | std::views::take(100), is_record) < 2)
        return std::nullopt;
    const auto append = [&](std::size_t row, std::string& text) {
        const Parts fields = parts_of(members[row].value);
        if (std::ranges::count(fields, "id", &Part::name) == 0)
            append_member("id", members[row].key, text);
        for (const Part& field : fields) append_member(field.key, field.value, text);
    };
    return ReshapedJson{.records = list_of(members.size(), append), .shape = "a table by index"};
}

/// The longest list of objects in an object or in the objects within it.
Part longest_list(const Parts& members, std::size_t depth) {
    Part longest;
    for (const Part& member : members) {
        Part list = member;
        if (member.is_object() && depth > 0) list = longest_list(parts_of(member.value), depth - 1);
        const bool of_records = list.is_list() && trim(list.value.substr(1)).starts_with('{');
        if (of_records && list.value.size() > longest.value.size()) longest = list;
    }
    return longest;
}

}  // namespace

std::optional<ReshapedJson> reshape_json(std::string_view json, const Input& input,
                                         bool in_folder) {
    json = trim(json);
    if (json.starts_with('[')) return reshape_list(json, input);
    const Parts members = all_parts_of(json);
    const bool has_text = has_a_text(members, input);
    if (members.empty() || (has_text && in_folder)) return std::nullopt;
    const auto names = std::ranges::find(members, "columns", &Part::name);
    const auto rows = std::ranges::find(members, "data", &Part::name);
    if (names != members.end() && rows != members.end() &&
        trim(rows->value.substr(1)).starts_with('['))
        return ReshapedJson{
            .records = list_of_rows(all_parts_of(rows->value), parts_of(names->value)),
            .shape = "a split table"};
    // In a folder, {"text": ["one paragraph", "another"]} is a document.
    if (auto table =
            in_folder && members.size() == 1 ? std::nullopt : reshape_columns(members, input))
        return table;
    if (auto table = reshape_index(members, input)) return table;

    // A reply from a server may have a "message" beside its list.
    const auto outweighs = [&](const Part& list) {
        return std::ranges::none_of(members, [&](const Part& member) {
            return member.value.starts_with('"') && 4 * member.value.size() > list.value.size();
        });
    };
    if (const Part list = longest_list(members, 4);
        list.is_list() && (!has_text || outweighs(list))) {
        const Parts first = parts_of(list.value, 1);
        if (!first.empty() && (!has_text || has_a_text(parts_of(first.front().value), input)))
            return ReshapedJson{
                .records = std::string(list.value),
                .shape = fmt::format("the list under \"{}\"", printable(list.name()))};
    }
    const Part& largest = *std::ranges::max_element(
        members, {}, [](const Part& member) { return member.value.size(); });
    return !has_text && !in_folder && largest.is_list() ? reshape_list(largest.value, input)
                                                        : std::nullopt;
}

bool has_empty_list(std::string_view object, std::string_view path) {
    return std::ranges::any_of(parts_of(trim(object)), [&](const Part& member) {
        if (member.name() == path) return member.is_list() && trim(member.value.substr(1)) == "]";
        const std::size_t length = member.name().size();
        return member.is_object() && path.starts_with(member.name()) && path[length] == '.' &&
               has_empty_list(member.value, path.substr(length + 1));
    });
}

}  // namespace lexatlas
