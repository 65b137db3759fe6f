#include "corpora/tables/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <utility>

#include "core/error.hpp"
#include "corpora/tables/label_fields.hpp"
#include "corpora/tables/local_numbers.hpp"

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

std::vector<std::string> all_but(Names names, Names taken) {
    std::vector<std::string> rest(names.begin(), names.end());
    std::erase_if(rest, [&](const auto& name) { return std::ranges::count(taken, name) > 0; });
    return rest;
}

std::vector<std::string> spare_fields(Names names, const FieldChoice& choice) {
    return all_but(all_but(names, choice.labels), {&choice.id, 1});
}

/// A field with a usual name, or the only one that has no other part to play.
std::string obvious_text(Names names, const FieldChoice& choice, const std::string& file) {
    std::vector<std::string> spare = spare_fields(names, choice);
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

/// The first table of a job that can do without a text settles whether there is one, and which
/// the features are. `others` are the fields that were not named as features.
void settle_features(Names others, const FieldChoice& choice, std::vector<std::string>& features,
                     Input& input) {
    for (const std::string& label : choice.labels) {
        if (std::ranges::count(features, label) == 0) continue;
        throw UsageError(fmt::format(R"(--feature-fields: "{}" holds the labels; leave it out)",
                                     printable(label)));
    }
    const std::vector<std::string> spare = spare_fields(others, choice);
    const bool named = !usual_text(others).empty() || !text_by_last_word(spare).empty();
    const bool has_text = input.text_fields.empty() ? named : !choice.text.empty();
    const auto is_number = [](const auto& name) { return parse_local_number(name).has_value(); };
    const bool header_is_data = input.header && choice.labels.empty() &&
                                2 * std::ranges::count_if(others, is_number) > std::ssize(others);
    if (features.empty() && !has_text && !header_is_data && spare.size() > 1)
        features = all_but(spare, choice.kept);
    input.text_use = has_text || features.empty() ? TextUse::required : TextUse::ignored;
    input.feature_fields = features;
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
    const bool first = input.text_use == TextUse::optional;
    std::vector<std::string> features = input.feature_fields;
    for (std::string& field : features)
        field = find_given(
            names, field, first ? "--feature-fields" : "the names, since it is one of the features",
            file);
    const std::vector<std::string> others = all_but(names, features);
    FieldChoice choice;
    choice.id = input.id_field.empty() ? find_any(others, {"id", "_id", "doc_id", "document_id"})
                                       : find_given(names, input.id_field, "--id-field", file);
    reading.field_names.assign(names.begin(), names.end());
    // A feature may be called "category". It is the label only where nothing else could be.
    if (input.label_field.empty()) choose_label_fields(others, file, reading, choice);
    if (choice.labels.empty() && (!input.label_field.empty() || labels == LabelUse::required))
        choose_label_fields(names, file, reading, choice);
    for (const std::string& field : input.text_fields) {
        if (field == "none" && (input.text_use != TextUse::required || !features.empty())) continue;
        choice.text.push_back(find_given(names, field, "--text-field", file));
    }
    for (const std::string& field : input.keep_fields) {
        if (input.kept_fields_may_lack && find_any(names, {field}).empty()) continue;
        choice.kept.push_back(find_given(names, field, "the option that names it", file));
    }
    if (first) settle_features(others, choice, features, reading.input);
    if (choice.text.empty() && input.text_use != TextUse::ignored)
        choice.text.push_back(obvious_text(others, choice, file));
    choice.kept.insert(choice.kept.end(), features.begin(), features.end());
    if (labels == LabelUse::ignored) {
        choice.label.clear();
        choice.labels = choice.flag_names = {};
    }
    if (labels == LabelUse::required && choice.label.empty() && !labelled) {
        throw Error(fmt::format("{}: no label field among {}; choose with --label-field", file,
                                quoted_list(names)));
    }

    std::string summary = choice.text.empty() ? "" : "text from " + quoted_list(choice.text);
    if (!features.empty())
        summary +=
            (summary.empty() ? "features from " : ", features from ") + quoted_list(features);
    if (!choice.label.empty()) summary += ", labels from " + quoted_list(choice.labels);
    if (!choice.id.empty()) summary += ", ids from " + quoted_list({&choice.id, 1});
    if (std::exchange(reading.fields_told, summary) != summary)
        reading.journal.note(fmt::format("{}: {}", file, summary));
    return choice;
}

}  // namespace lexatlas
