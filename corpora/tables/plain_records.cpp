// The formats whose records have no fields.
#include "corpora/io/text.hpp"
#include "corpora/tables/record_formats.hpp"
#include "corpora/vectors/libsvm_lines.hpp"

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

}  // namespace lexatlas
