#include "corpora/tables/dialect.hpp"

#include <csv.h>

#include <algorithm>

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

}  // namespace

Dialect::Extent Dialect::measure(std::string_view text, bool complete) const {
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

const StringList& CellSplitter::split(std::string_view record) {
    const Dialect::Quoting quoting = dialect_.measure(record, true).quoting;
    if (quoting == Dialect::Quoting::broken) {
        throw Error(
            "a quote is left open, or is followed by more text (--quote none takes quotes as "
            "text)");
    }
    cells_.clear();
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
