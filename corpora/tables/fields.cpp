#include "corpora/tables/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "core/error.hpp"

namespace lexatlas {
namespace {

using Names = std::span<const std::string>;

/// The first of `wanted` that is among `names`, whatever its case and the blanks around it.
std::string find_any(Names names, std::initializer_list<std::string_view> wanted) {
    for (const std::string_view candidate : wanted) {
        for (const std::string& name : names) {
            if (ascii_lower(trim(name)) == ascii_lower(trim(candidate))) return name;
        }
    }
    return {};
}

std::string find_given(Names names, const std::string& given, std::string_view option,
                       const std::string& file) {
    if (std::ranges::find(names, given) != names.end()) return given;
    if (std::string name = find_any(names, {given}); !name.empty()) return name;
    const std::size_t number = parse_count(given).value_or(0);
    if (number >= 1 && number <= names.size()) return names[number - 1];
    throw Error(fmt::format("{}: no field \"{}\" among {}; check {}", file, given,
                            quoted_list(names), option));
}

std::string usual_text(Names names) {
    return find_any(names, {"text", "content", "contents", "document", "message", "review",
                            "sentence", "abstract"});
}

/// A field with a usual name, or the only one that has no other part to play. A nested one is
/// never obvious: it may be in a list that holds all the documents.
std::string obvious_text(Names names, const FieldChoice& choice, const std::string& file) {
    if (std::string text = usual_text(names); !text.empty()) return text;
    std::vector<std::string> spare(names.begin(), names.end());
    std::erase_if(spare,
                  [&](const auto& name) { return name == choice.label || name == choice.id; });
    if (spare.size() == 1 && spare.front().find('.') == std::string::npos) return spare.front();
    throw Error(fmt::format(
        "{}: no text field among {}; choose with --text-field (and --no-header, if those are data)",
        file, quoted_list(names)));
}

}  // namespace

bool names_a_text(Names names, const Input& input) {
    return !(input.text_fields.empty() ? usual_text(names)
                                       : find_any(names, {input.text_fields.front()}))
                .empty();
}

FieldChoice choose_fields(Names names, const std::string& file, Reading& reading, bool labelled) {
    const Input& input = reading.input;
    const LabelUse labels = reading.labels;
    FieldChoice choice;
    choice.id = input.id_field.empty() ? find_any(names, {"id", "_id", "doc_id", "document_id"})
                                       : find_given(names, input.id_field, "--id-field", file);
    choice.label =
        input.label_field.empty() || labels == LabelUse::ignored
            ? find_any(names, {"label", "labels", "class", "category", "topic", "target"})
            : find_given(names, input.label_field, "--label-field", file);
    for (const std::string& field : input.text_fields) {
        choice.text.push_back(find_given(names, field, "--text-field", file));
    }
    if (choice.text.empty()) choice.text.push_back(obvious_text(names, choice, file));
    for (const std::string& field : input.keep_fields) {
        if (input.kept_fields_may_lack && find_any(names, {field}).empty()) continue;
        choice.kept.push_back(find_given(names, field, "the option that names it", file));
    }
    if (labels == LabelUse::ignored) choice.label.clear();
    if (labels == LabelUse::required && choice.label.empty() && !labelled) {
        throw Error(fmt::format("{}: no label field among {}; choose with --label-field", file,
                                quoted_list(names)));
    }

    std::string summary = "text from " + quoted_list(choice.text);
    if (!choice.label.empty()) summary += ", labels from " + quoted_list({&choice.label, 1});
    if (!choice.id.empty()) summary += ", ids from " + quoted_list({&choice.id, 1});
    if (std::exchange(reading.fields_told, summary) != summary)
        reading.journal.note(fmt::format("{}: {}", file, summary));
    return choice;
}

}  // namespace lexatlas
