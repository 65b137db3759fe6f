// The formats whose records have no fields.
#include "corpora/documents/extraction.hpp"
#include "corpora/io/text.hpp"
#include "corpora/tables/record_formats.hpp"
#include "corpora/vectors/libsvm_lines.hpp"

namespace lexatlas {
namespace {

/// Not every program escapes "From " in a body, so it starts a message only if a header follows.
std::size_t measure_message(std::string_view text, bool complete) {
    constexpr auto npos = std::string_view::npos;
    for (std::size_t at = text.find("From ", 1); at != npos; at = text.find("From ", at + 1)) {
        if (text[at - 1] != '\n' && text[at - 1] != '\r') continue;
        const std::size_t next = at + measure_line(text.substr(at), true);
        const std::size_t colon = find_header_colon(text.substr(next));
        if (colon != npos && colon > 0) return at;
    }
    return complete ? text.size() : npos;
}

}  // namespace

RecordFormat plain_line_format() {
    return {.parse = [](std::string_view line, ParsedChunk& chunk) {
        chunk.documents.texts.push_back(line);
        chunk.end_document({}, {});
    }};
}

RecordFormat fasttext_format() {
    return {.parse = [](std::string_view line, ParsedChunk& chunk) {
        constexpr std::string_view prefix = "__label__";
        std::string text;
        std::string labels;
        for (std::string_view word = next_word(line); !word.empty(); word = next_word(line)) {
            // A table that was saved as CSV has a comma after each label.
            while (word.starts_with(prefix)) {
                const std::size_t comma = std::min(word.find(','), word.size());
                append_labels(word.substr(prefix.size(), comma - prefix.size()), std::nullopt,
                              labels);
                word.remove_prefix(std::min(comma + 1, word.size()));
            }
            if (!word.empty()) (text += word) += ' ';
        }
        chunk.documents.texts.push_back(text);
        chunk.end_document({}, labels);
    }};
}

RecordFormat mbox_format(const Reading& reading) {
    const auto parse = [decoded = !reading.input.encoding.empty()](std::string_view message,
                                                                   ParsedChunk& chunk) {
        std::string text = text_of_mail(message, decoded);
        chunk.trouble.bad_bytes.add({.count = repair_utf8(text), .line = chunk.lines + 1});
        chunk.documents.texts.push_back(text);
        chunk.end_document({}, {});
    };
    return {.measure = measure_message, .parse = parse, .raw = true};
}

}  // namespace lexatlas
