#include "corpora/tables/dialect.hpp"

#include <csv.h>

#include <algorithm>

#include "corpora/tables/escapes.hpp"
#include "corpora/tables/record_formats.hpp"

namespace lexatlas {
namespace {

/// One past the quote that closes the one at `open`, or `npos`.
std::size_t past_closing_quote(std::string_view text, std::size_t open) {
    const char quote = text[open];
    std::size_t at = text.find(quote, open + 1);
    while (at != npos && at + 1 < text.size() && text[at + 1] == quote)
        at = text.find(quote, at + 2);
    return at == npos ? npos : at + 1;
}

/// Whether this line and the next both have all the columns, whatever their quotes say.
bool lines_stand_alone(const Dialect& dialect, std::string_view text) {
    for (int line = 0; line < 2; ++line) {
        const std::size_t length = measure_line(text, true);
        const std::size_t cells = 1 + std::ranges::count(text.substr(0, length), dialect.delimiter);
        if (dialect.columns < 2 || cells != dialect.columns) return false;
        text.remove_prefix(length);
    }
    return true;
}

/// The length of the first cell, where a backslash escapes what follows it.
std::size_t measure_escaped_cell(const Dialect& dialect, std::string_view text) {
    const bool quoted =
        dialect.delimiter != '\t' && dialect.quote && text.starts_with(*dialect.quote);
    bool inside = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '\\') {
            ++at;
        } else if (quoted && c == text.front()) {
            inside = !inside;
        } else if (!inside && (c == dialect.delimiter || c == '\n' || c == '\r')) {
            return at;
        }
    }
    return inside ? npos : text.size();
}

Dialect::Extent measure_escaped(const Dialect& dialect, std::string_view text, bool complete) {
    for (std::size_t at = 0;; ++at) {
        const std::size_t cell = measure_escaped_cell(dialect, text.substr(at));
        if (cell == npos)
            return {.length = complete ? measure_line(text, true) : npos,
                    .quoting = Dialect::Quoting::broken};
        at += cell;
        if (at < text.size() && text[at] == dialect.delimiter) continue;
        const std::size_t end = measure_line(text.substr(at), complete);
        return {.length = end == npos ? npos : at + end, .quoting = Dialect::Quoting::sound};
    }
}

}  // namespace

Dialect::Extent Dialect::measure(std::string_view text, bool complete) const {
    if (escapes) return measure_escaped(*this, text, complete);
    const auto first_line = [&](Quoting quoting) {
        return Extent{.length = measure_line(text, complete), .quoting = quoting};
    };
    const Quoting unsound = delimiter == '\t' ? Quoting::none : Quoting::broken;
    Quoting quoting = Quoting::none;
    for (std::size_t from = 0, end = 0;;) {
        if (from >= end) {
            const std::size_t rest = measure_line(text.substr(from), complete);
            if (rest == npos) return {.length = npos, .quoting = quoting};
            end = from + rest;
        }
        const std::size_t open = quote ? text.substr(0, end).find(*quote, from) : npos;
        if (open == npos) return {.length = end, .quoting = quoting};
        const std::size_t before = text.substr(0, open).find_last_not_of(' ');
        from = open + 1;
        if (before != npos && text[before] != delimiter) continue;

        from = past_closing_quote(text, open);
        // A quote in a file of tabs that is not closed soon is only text.
        const bool waits = delimiter != '\t' || text.size() - open < chunk_bytes / 2;
        const std::size_t next = text.find_first_not_of(' ', from);
        if (!complete && next == npos && waits) return {.length = npos, .quoting = quoting};
        const bool closes_cell = from != npos && (next == npos || text[next] == delimiter ||
                                                  text[next] == '\r' || text[next] == '\n');
        if (!closes_cell || (delimiter == '\t' && from > end && lines_stand_alone(*this, text)))
            return first_line(unsound);
        quoting = Quoting::sound;
    }
}

struct CellSplitter::Parser : csv_parser {
    ~Parser() { csv_free(this); }
};

void CellSplitter::split_escaped(std::string_view record) {
    for (bool more = true; more;) {
        std::string_view cell = record.substr(0, measure_escaped_cell(dialect_, record));
        more = record.substr(cell.size()).starts_with(dialect_.delimiter);
        record.remove_prefix(cell.size() + (more ? 1 : 0));
        if (cell.size() > 1 && cell.front() == dialect_.quote && cell.back() == dialect_.quote)
            cell = cell.substr(1, cell.size() - 2);
        cells_.push_back(cell == "\\N" ? "" : unescape(trim(cell)));
    }
}

const StringList& CellSplitter::split(std::string_view record) {
    const Dialect::Quoting quoting = dialect_.measure(record, true).quoting;
    if (quoting == Dialect::Quoting::broken) {
        throw Error(
            "a quote is left open, or is followed by more text (--quote none takes quotes as "
            "text" +
            std::string(record.find("\\\"") == npos || dialect_.escapes
                            ? ")"
                            : ", and --escapes reads backslash escapes)"));
    }
    cells_.clear();
    if (dialect_.escapes) {
        split_escaped(record);
        return cells_;
    }
    if (quoting == Dialect::Quoting::none) {
        for (const std::string_view cell : lexatlas::split(record, dialect_.delimiter))
            cells_.push_back(trim(cell));
        return cells_;
    }
    if (!parser_) {
        parser_ = std::make_shared<Parser>();
        csv_init(parser_.get(), 0);
        csv_set_delim(parser_.get(), dialect_.delimiter);
        csv_set_quote(parser_.get(), dialect_.quote.value());
        csv_set_space_func(parser_.get(), [](unsigned char c) { return c == ' ' ? 1 : 0; });
    }
    // Its buffer grows by this much at a time.
    csv_set_blk_size(parser_.get(), record.size() + 1);
    const auto add_cell = [](void* text, std::size_t length, void* cells) {
        static_cast<StringList*>(cells)->push_back({static_cast<const char*>(text), length});
    };
    csv_parse(parser_.get(), std::to_address(record.begin()), record.size(), add_cell, nullptr,
              &cells_);
    csv_fini(parser_.get(), add_cell, nullptr, &cells_);
    return cells_;
}

}  // namespace lexatlas
