// The formats whose records have no fields.
#include "corpora/extraction.hpp"
#include "corpora/libsvm_lines.hpp"
#include "corpora/record_formats.hpp"
#include "corpora/text.hpp"

namespace lexatlas {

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
            if (word.starts_with(prefix)) {
                append_labels(word.substr(prefix.size()), std::nullopt, labels);
            } else {
                (text += word) += ' ';
            }
        }
        chunk.documents.texts.push_back(text);
        chunk.end_document({}, labels);
    }};
}

RecordFormat mbox_format(const Reading& reading) {
    const auto measure = [](std::string_view text, bool complete) {
        const std::size_t next = text.find("\nFrom ");
        if (next != std::string_view::npos) return next + 1;
        return complete ? text.size() : next;
    };
    const auto parse = [decoded = !reading.input.encoding.empty()](std::string_view message,
                                                                   ParsedChunk& chunk) {
        std::string text = text_of_mail(message, decoded);
        chunk.trouble.bad_bytes.add({.count = repair_utf8(text), .line = chunk.lines + 1});
        chunk.documents.texts.push_back(text);
        chunk.end_document({}, {});
    };
    return {.measure = measure, .parse = parse, .raw = true};
}

}  // namespace lexatlas
