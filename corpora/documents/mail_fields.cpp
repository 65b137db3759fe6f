#include "corpora/documents/mail_fields.hpp"

#include <algorithm>

namespace lexatlas {
namespace {

bool is_same_name(std::string_view a, std::string_view b) {
    return a.size() == b.size() && ascii_lower(a) == ascii_lower(b);
}

bool is_given_by_place(std::string_view field) {
    return field.empty() || field == "id" || field == "label";
}

/// Of a header that is repeated, the first.
std::string_view value_of(std::string_view field, const ExtractedText& document,
                          const Whereabouts& place) {
    if (is_given_by_place(field)) return field == "id" ? place.id : place.label;
    if (is_same_name(field, "body")) return document.text;
    for (const auto& [name, value] : document.headers) {
        if (is_same_name(name, field)) return trim(value);
    }
    return {};
}

}  // namespace

std::vector<std::string> MailFields::named_headers(bool is_mail) const {
    std::vector<std::string> fields = input_.keep_fields;
    if (is_mail) {
        fields.insert(fields.end(), input_.text_fields.begin(), input_.text_fields.end());
        fields.push_back(input_.id_field);
        if (reads_labels_) fields.push_back(input_.label_field);
    }
    std::erase_if(fields, is_given_by_place);
    return fields;
}

bool MailFields::keeps_headers() const {
    return !named_headers(false).empty();
}

void MailFields::require_among(std::span<const Headers> documents,
                               const std::string& source) const {
    std::vector<std::string> known{"body"};
    const auto is_known = [&](std::string_view field) {
        return std::ranges::any_of(known,
                                   [&](const auto& name) { return is_same_name(name, field); });
    };
    StringSet seen;
    for (const Headers& headers : documents) {
        for (const auto& [name, value] : headers) {
            if (seen.insert(ascii_lower(name)) + 1 == known.size()) known.push_back(name);
        }
    }
    const bool is_mail = known.size() > 1;
    for (const std::string& field : named_headers(is_mail)) {
        if (is_known(field)) continue;
        throw FileError(
            source,
            "has no field \"" + printable(field) +
                (is_mail ? "\" among " + quoted_list(known) : R"(", only "id" and "label")"),
            is_mail ? "check the option that names it" : "check --keep-fields and --where");
    }
}

void MailFields::add(const ExtractedText& document, const Whereabouts& place,
                     ParsedChunk& chunk) const {
    const auto value = [&](std::string_view field) { return value_of(field, document, place); };
    StringList& texts = chunk.documents.texts;
    Whereabouts own = place;
    if (document.headers.empty()) {
        texts.push_back(document.text);
    } else {
        static const std::vector<std::string> usual{"subject", "body"};
        for (const std::string& field : input_.text_fields.empty() ? usual : input_.text_fields)
            (texts.bytes += value(field)) += '\n';
        texts.push_back({});
        if (!is_given_by_place(input_.id_field) && !value(input_.id_field).empty())
            own.id = value(input_.id_field);
        if (!is_given_by_place(input_.label_field)) {
            own.label.clear();
            append_labels(value(input_.label_field), input_.label_separator, own.label);
        }
    }
    if (keeps_headers()) {
        for (const std::string& field : input_.keep_fields)
            chunk.documents.records.kept.push_back(shown_labels(value_of(field, document, own)));
    }
    chunk.end_document(own.id, own.label);
}

}  // namespace lexatlas
