#include <algorithm>

#include "core/json.hpp"
#include "corpora/labels.hpp"
#include "corpora/tables/fields.hpp"
#include "corpora/tables/json_shapes.hpp"
#include "corpora/tables/record_formats.hpp"

namespace lexatlas {
namespace {

/// What may stand between objects.
constexpr std::string_view between = " \t\r\n,[]";

bool is_filler(std::string_view record) {
    return record.find_first_not_of(between) == npos;
}

class JsonParser {
public:
    JsonParser(FieldChoice fields, const Reading& reading, Whereabouts place)
        : choice_(std::move(fields)),
          labels_(choice_.flag_names, reading),
          place_(std::move(place)) {
        // Label Studio writes one choice as a string and several as an object, which may come late.
        const std::string several = choice_.label + ".choices";
        if (!choice_.label.empty() && choice_.flag_names.empty() &&
            std::ranges::count(choice_.labels, several) == 0)
            choice_.labels.push_back(several);
    }

    void operator()(std::string_view record, ParsedChunk& chunk) {
        const std::vector<JsonField>& fields = parser_.parse(record);
        if (choice_.text.empty() && choice_.kept.empty())
            throw Error("the file's first records have no fields");
        const std::string_view labels = read_labels(fields, record);
        const auto is_text = [&](const JsonField& field) {
            return std::ranges::count(choice_.text, field.path) > 0;
        };
        if (!choice_.text.empty() && std::ranges::none_of(fields, is_text))
            chunk.trouble.textless_records.add({.count = 1, .line = chunk.lines + 1});
        text_.clear();
        for (const std::string& name : choice_.text) gather(fields, name, '\n', text_);
        chunk.documents.texts.push_back(text_);
        for (const std::string& name : choice_.kept) {
            text_.clear();
            gather(fields, name, ';', text_);
            chunk.documents.records.kept.push_back(text_);
        }
        id_.clear();
        if (!choice_.id.empty()) gather(fields, choice_.id, ';', id_);
        chunk.end_document(id_.empty() ? place_.id : id_,
                           choice_.label.empty() ? place_.label : labels);
    }

private:
    std::string_view read_labels(const std::vector<JsonField>& fields, std::string_view record) {
        for (const std::string& path : choice_.labels) {
            values_.clear();
            for (const JsonField& field : fields) {
                if (field.path == path) values_.push_back(field.value);
            }
            // The parser gives [] as it gives null.
            const bool none =
                values_.size() == 1 && values_.bytes.empty() && has_empty_list(record, path);
            labels_.add(values_, none);
        }
        return labels_.take();
    }

    /// Appends a field's values: several where it is a list.
    static void gather(const std::vector<JsonField>& fields, const std::string& name,
                       char separator, std::string& joined) {
        for (const JsonField& field : fields) {
            if (field.path != name) continue;
            if (!joined.empty() && !field.value.empty()) joined += separator;
            joined += field.value;
        }
    }

    FieldChoice choice_;
    LabelReader labels_;
    Whereabouts place_;
    JsonRecordParser parser_;
    std::string text_;
    std::string id_;
    StringList values_;
};

/// The fields of the first records, in order of appearance.
std::vector<std::string> field_names(const FileStart& start, const RecordFormat& layout) {
    constexpr std::size_t most_names = 1000;
    std::vector<std::string> names;
    JsonRecordParser parser;
    for_each_record(layout, start.text, start.complete, [&](std::string_view record) {
        try {
            for (const JsonField& field : parser.parse(record)) {
                const bool known = std::ranges::find(names, field.path) != names.end();
                if (!known && names.size() < most_names) names.push_back(field.path);
            }
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reported when it is parsed.
        }
    });
    return names;
}

}  // namespace

std::size_t measure_json_object(std::string_view text, bool complete) {
    // What stands between objects is a record of its own, so that an object's line is its first.
    if (const std::size_t filler = std::min(text.find_first_not_of(between), text.size());
        filler > 0)
        return filler;
    if (!text.starts_with('{')) return measure_line(text, complete);
    std::size_t depth = 0;
    bool in_string = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (in_string) {
            at += c == '\\' ? 1 : 0;
            // A string holds no line end, so one left open spoils only its own record.
            in_string = c != '"' && c != '\n';
        } else if (c == '"') {
            in_string = true;
        } else if (c == '{') {
            ++depth;
        } else if (c == '}' && --depth == 0) {
            return at + 1;
        }
    }
    return complete ? text.size() : npos;
}

RecordFormat json_format(const FileStart& start, RecordFormat layout, const Whereabouts& place,
                         Reading& reading) {
    // With no sound record to learn from, parsing will name the first broken one.
    const std::vector<std::string> names = field_names(start, layout);
    FieldChoice choice;
    if (!names.empty()) choice = choose_fields(names, start.name, reading, !place.label.empty());
    // Where few records have a label, the first of them may come late.
    if (choice.label.empty() && place.label.empty() && reading.labels == LabelUse::optional)
        choice.labels = {choice.label = "label"};
    JsonParser parser(std::move(choice), reading, place);
    layout.has_fields = true;
    layout.in_list = layout.measure && trim(start.text).starts_with('[');
    layout.parse = [parser = std::move(parser), by_lines = !layout.measure](
                       std::string_view record, ParsedChunk& chunk) mutable {
        if (by_lines || !is_filler(record)) parser(record, chunk);
    };
    return layout;
}

}  // namespace lexatlas
