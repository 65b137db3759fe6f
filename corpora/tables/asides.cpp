#include "corpora/tables/asides.hpp"

#include <algorithm>

namespace lexatlas {
namespace {

using Cells = std::vector<std::string>;

/// `words` stand between bars.
bool is_one_of(std::string_view text, std::string_view words) {
    return text.find('|') == npos && words.find("|" + ascii_lower(text) + "|") != npos;
}

bool holds_only(const Cells& cells, std::string_view words) {
    return std::ranges::all_of(
        cells, [&](const auto& cell) { return cell.empty() || is_one_of(cell, words); });
}

bool holds_any(const Cells& cells, std::string_view words) {
    return std::ranges::any_of(cells, [&](const auto& cell) { return is_one_of(cell, words); });
}

bool is_qualtrics_ids(const Cells& cells) {
    return std::ranges::any_of(cells, [](const std::string& cell) {
        return cell.starts_with("{\"ImportId\"") || cell.starts_with("{'ImportId'");
    });
}

/// A class's type may be the list of its values.
bool is_orange_types(const Cells& cells) {
    return holds_any(cells, "|string|text|s|continuous|discrete|");
}

bool is_orange_roles(const Cells& cells) {
    return std::ranges::all_of(cells, [](const std::string& cell) {
        return std::ranges::all_of(split(cell, ' '), [](std::string_view word) {
            return word.empty() || word.find('=') != npos ||
                   is_one_of(word, "|class|meta|ignore|weight|c|m|i|w|");
        });
    });
}

/// Or units, such as "[kg]", under some of several columns.
bool is_rule(const Cells& cells) {
    const bool sparse = std::ranges::count(cells, "") > 0 && cells.front().empty();
    return std::ranges::all_of(cells, [&](const std::string& cell) {
        const bool unit = cell.size() <= 8 && cell.find_first_of("[(") == 0 &&
                          cell.find_last_of("])") == cell.size() - 1;
        const bool dashes = cell.find_first_not_of("-=+: ") == npos;
        return cell.empty() || (dashes && cell.size() > 1) || (sparse && (unit || dashes));
    });
}

bool is_figure(std::string_view cell) {
    return cell.find_first_of("0123456789") != npos && std::ranges::none_of(cell, [](char c) {
               return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
           });
}

bool is_placeholder(std::string_view text) {
    constexpr std::size_t longest = 40;
    if (text.size() > longest) return false;
    const std::size_t first = text.find_first_not_of(" \t\r\n.!-[(<#");
    if (first == npos) return false;
    text = text.substr(first, text.find_last_not_of(" \t\r\n.!-])>") + 1 - first);
    return is_one_of(
        text,
        "|n/a|na|n.a|n a|nan|nil|null|none|nothing|blank|empty|deleted|removed|no comment|"
        "no comments|no answer|no response|no text|not applicable|not available|"
        "nothing to add|no further comments|no description provided|media omitted|"
        "this message was deleted|k.a|keine angabe|kein kommentar|sans commentaire|"
        "sin comentarios|");
}

}  // namespace

std::size_t further_header_rows(std::span<const Cells> rows) {
    if (rows.empty()) return 0;
    if (rows.size() > 1 &&
        (is_qualtrics_ids(rows[1]) || (is_orange_types(rows[0]) && is_orange_roles(rows[1]))))
        return 2;
    const bool types = rows[0].size() > 1 && is_orange_types(rows[0]) &&
                       holds_only(rows[0], "|string|text|continuous|discrete|time|s|c|d|t|");
    return types || is_qualtrics_ids(rows[0]) || holds_any(rows[0], "|open-ended response|") ||
                   is_rule(rows[0])
               ? 1
               : 0;
}

bool is_total_row(const StringList& cells) {
    constexpr std::size_t longest = 24;
    std::size_t c = 0;
    while (c + 1 < cells.size() && cells[c].empty()) ++c;
    if (cells.empty() || cells[c].size() > longest) return false;
    std::string_view first = trim(cells[c]);
    if (first == "```" && cells.size() == 1) return true;
    // psql and SQL Server end with "(12 rows)".
    const bool counts =
        first.starts_with('(') && (first.ends_with(" rows)") || first.ends_with(" rows affected)"));
    if (first.ends_with(':')) first.remove_suffix(1);
    const bool sums =
        first.size() >= 3 &&
        std::string_view("tsg").find(static_cast<char>(first[0] | 0x20)) != npos &&
        is_one_of(first,
                  "|total|totals|grand total|subtotal|sum|summe|gesamt|gesamtergebnis|"
                  "totale|totaal|total general|total général|suma|");
    if (!counts && !sums) return false;
    bool figures = false;
    while (++c < cells.size()) {
        if (trim(cells[c]).empty()) continue;
        if (!is_figure(cells[c])) return false;
        figures = true;
    }
    return counts || figures || cells.size() > 1;
}

void blank_placeholders(ParsedChunk& chunk) {
    StringList& texts = chunk.documents.texts;
    Incidents& found = chunk.trouble.placeholders;
    for (std::size_t d = 0; d < texts.size(); ++d) {
        if (is_placeholder(texts[d])) found.add({.count = 1, .reason = printable(trim(texts[d]))});
    }
    if (found.count == 0) return;
    StringList real;
    for (std::size_t d = 0; d < texts.size(); ++d)
        real.push_back(is_placeholder(texts[d]) ? "" : texts[d]);
    texts = std::move(real);
}

}  // namespace lexatlas
