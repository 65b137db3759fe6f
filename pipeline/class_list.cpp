#include "pipeline/class_list.hpp"

#include <fmt/format.h>

#include "corpora/reader.hpp"

namespace lexatlas {

// "comp.graphics", "credit_score" and "AskHistorians" are words to a person, but not to an encoder.
std::string ClassDescription::text() const {
    const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
    const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
    std::string words;
    for (char before = ' '; const char c : label) {
        if (is_small(before) && is_capital(c)) words += ' ';
        words += std::string_view("._-/").find(c) == npos ? c : ' ';
        before = c;
    }
    if (!trim(description).empty() && parse_number(label)) return description;
    return trim(description).empty() ? words : fmt::format("{}: {}", words, trim(description));
}

std::vector<ClassDescription> read_class_list(const Path& path) {
    Journal silent;
    std::vector<ClassDescription> classes;
    try {
        Reader reader({.paths = {path},
                       .format = InputFormat::csv,
                       .text_fields = {"label"},
                       .label_field = "label",
                       .keep_fields = {"description"},
                       .kept_fields_may_lack = true},
                      LabelUse::required, silent, 1);
        reader.stream([&](DocumentBatch batch) {
            return [&, records = std::move(batch.records)] {
                for (std::size_t row = 0; row < records.size(); ++row) {
                    classes.push_back({.label = std::string(records.labels[row]),
                                       .description = std::string(
                                           records.kept.empty() ? "" : records.kept[row])});
                }
            };
        });
    } catch (const Error& error) {
        const std::string_view message = error.what();
        if (!message.ends_with("-field")) throw;
        throw Error(
            fmt::format("{}; --classes takes a CSV file whose header is label,description or label",
                        message.substr(0, message.rfind(';'))));
    }
    std::erase_if(classes, [](const auto& row) {
        return row.label.empty() && trim(row.description).empty();
    });
    if (classes.empty())
        throw Error(path.string() + ": lists no class; give one a line, under the header");
    return classes;
}

}  // namespace lexatlas
