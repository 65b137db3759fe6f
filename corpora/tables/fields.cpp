#include "corpora/tables/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <utility>

#include "core/error.hpp"
#include "corpora/tables/label_fields.hpp"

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
    // The path may start with the key that the list of records stood under.
    for (std::size_t dot = given.find('.'); dot != npos; dot = given.find('.', dot + 1)) {
        if (std::ranges::count(names, given.substr(dot + 1)) > 0) return given.substr(dot + 1);
    }
    throw Error(fmt::format("{}: no field \"{}\" among {}; check {}", file, given,
                            quoted_list(names), option));
}

/// The likeliest first.
std::string usual_text(Names names) {
    return find_any(names, {"text",      "content",   "contents",  "document", "message",
                            "review",    "sentence",  "abstract",  "body",     "description",
                            "full_text", "selftext",  "tweet",     "comment",  "comments",
                            "feedback",  "narrative", "utterance", "question", "summary"});
}

/// The field whose last word is a usual name, as in "Review Text", "tweetText" or "data.text".
/// Of several with the same word, only one that is nested less deeply than the others.
std::string text_by_last_word(Names names) {
    std::vector<std::string> words;
    for (const std::string& name : names) {
        std::size_t start = name.find_last_of(" ._-") + 1;
        for (std::size_t at = start + 1; at < name.size(); ++at) {
            if (std::islower(static_cast<unsigned char>(name[at - 1])) != 0 &&
                std::isupper(static_cast<unsigned char>(name[at])) != 0)
                start = at;
        }
        words.push_back(ascii_lower(name.substr(start)));
    }
    const std::string word = usual_text(words);
    std::multimap<std::size_t, std::string> by_depth;
    for (std::size_t i = 0; i < names.size() && !word.empty(); ++i) {
        if (words[i] == word) by_depth.emplace(std::ranges::count(names[i], '.'), names[i]);
    }
    return !by_depth.empty() && by_depth.count(by_depth.begin()->first) == 1
               ? by_depth.begin()->second
               : "";
}

/// A field with a usual name, or the only one that has no other part to play.
std::string obvious_text(Names names, const FieldChoice& choice, const std::string& file) {
    std::vector<std::string> spare(names.begin(), names.end());
    const auto plays_a_part = [&](const std::string& name) {
        return name == choice.id || std::ranges::count(choice.labels, name) > 0;
    };
    std::erase_if(spare, plays_a_part);
    if (std::string text = usual_text(spare); !text.empty()) return text;
    if (spare.size() == 1 && spare.front().find('.') == std::string::npos) return spare.front();
    // A label's object may have a description too.
    std::erase_if(spare, [](const auto& name) { return name.starts_with("labels."); });
    if (std::string text = text_by_last_word(spare); !text.empty()) return text;
    if (std::string text = usual_text(names); !text.empty()) return text;
    throw Error(fmt::format(
        "{}: no text field among {}; choose with --text-field (and --no-header, if those are data)",
        file, quoted_list(names)));
}

}  // namespace

std::string find_field(Names names, const std::string& given, std::string_view option,
                       const std::string& file) {
    return find_given(names, given, option, file);
}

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
    reading.field_names.assign(names.begin(), names.end());
    choose_label_fields(names, file, reading, choice);
    for (const std::string& field : input.text_fields) {
        choice.text.push_back(find_given(names, field, "--text-field", file));
    }
    if (choice.text.empty()) choice.text.push_back(obvious_text(names, choice, file));
    for (const std::string& field : input.keep_fields) {
        if (input.kept_fields_may_lack && find_any(names, {field}).empty()) continue;
        choice.kept.push_back(find_given(names, field, "the option that names it", file));
    }
    if (labels == LabelUse::ignored) {
        choice.label.clear();
        choice.labels = choice.flag_names = {};
    }
    if (labels == LabelUse::required && choice.label.empty() && !labelled) {
        throw Error(fmt::format("{}: no label field among {}; choose with --label-field", file,
                                quoted_list(names)));
    }

    std::string summary = "text from " + quoted_list(choice.text);
    if (!choice.label.empty()) summary += ", labels from " + quoted_list(choice.labels);
    if (!choice.id.empty()) summary += ", ids from " + quoted_list({&choice.id, 1});
    if (std::exchange(reading.fields_told, summary) != summary)
        reading.journal.note(fmt::format("{}: {}", file, summary));
    return choice;
}

}  // namespace lexatlas
