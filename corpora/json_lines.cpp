#include <algorithm>

#include "core/error.hpp"
#include "core/json.hpp"
#include "corpora/line_formats.hpp"
#include "corpora/text_stream.hpp"

namespace lexatlas {
namespace {

class JsonLineParser {
public:
    explicit JsonLineParser(FieldChoice fields) : choice_(std::move(fields)) {}

    void operator()(std::string_view line, ParsedChunk& chunk) {
        const std::vector<JsonField>& fields = parser_.parse(line);
        text_.clear();
        for (const std::string& name : choice_.text) gather(fields, name, '\n', text_);
        // An escape can spell half a surrogate pair, which is not UTF-8.
        const bool escaped = line.find("\\ud") != std::string_view::npos ||
                             line.find("\\uD") != std::string_view::npos;
        const auto checked = [&](std::string& value) -> std::string_view {
            if (escaped) repair_utf8(value);
            return value;
        };
        chunk.documents.texts.push_back(checked(text_));
        for (const std::string& name : choice_.kept) {
            text_.clear();
            gather(fields, name, ';', text_);
            chunk.documents.records.kept.push_back(checked(text_));
        }
        id_.clear();
        label_.clear();
        if (!choice_.id.empty()) gather(fields, choice_.id, ';', id_);
        if (!choice_.label.empty()) gather(fields, choice_.label, label_separator, label_);
        chunk.end_document(checked(id_), checked(label_));
    }

private:
    /// Appends a field's values: several where it is a list.
    static void gather(const std::vector<JsonField>& fields, const std::string& name,
                       char separator, std::string& joined) {
        for (const JsonField& field : fields) {
            if (field.path != name) continue;
            const auto value =
                separator == label_separator ? canonical_label(field.value) : field.value;
            if (!joined.empty() && !value.empty()) joined += separator;
            joined += value;
        }
    }

    FieldChoice choice_;
    JsonRecordParser parser_;
    std::string text_;
    std::string id_;
    std::string label_;
};

}  // namespace

std::vector<std::string> json_field_names(std::string_view lines) {
    constexpr std::size_t most_names = 1000;
    std::vector<std::string> names;
    JsonRecordParser parser;
    for_each_line(lines, [&](std::string_view line) {
        try {
            for (const JsonField& field : parser.parse(line)) {
                const bool known = std::ranges::find(names, field.path) != names.end();
                if (!known && names.size() < most_names) names.push_back(field.path);
            }
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reported when it is parsed.
        }
    });
    return names;
}

void refuse_json_line(std::string_view line, ParsedChunk& /*chunk*/) {
    JsonRecordParser().parse(line);
    throw Error("the file's first records have no fields");
}

LineParser json_line_parser(FieldChoice fields) {
    return JsonLineParser(std::move(fields));
}

}  // namespace lexatlas
