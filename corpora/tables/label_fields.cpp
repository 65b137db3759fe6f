#include "corpora/tables/label_fields.hpp"

#include <algorithm>

#include "corpora/labels.hpp"

namespace lexatlas {
namespace {

/// Takes the field of that name with its repeats, and what lies under it: the names of objects,
/// or else an object's flags. Returns whether there is any.
bool take_family(std::span<const std::string> names, std::string_view wanted, FieldChoice& choice) {
    const std::string head = ascii_lower(trim(wanted));
    std::vector<std::string> members;
    for (const std::string& name : names) {
        const std::string lower = ascii_lower(trim(name));
        const bool under = lower.starts_with(head + '.');
        if (lower == head || (under && parse_count(lower.substr(head.size() + 1)))) {
            choice.labels.push_back(name);
        } else if (under) {
            members.push_back(name);
        }
    }
    for (const std::string_view key : label_keys()) {
        const auto named = std::ranges::find_if(members, [&](const std::string& name) {
            return name.substr(name.rfind('.') + 1) == key;
        });
        if (named == members.end()) continue;
        choice.labels.push_back(*named);
        return true;
    }
    if (choice.labels.empty()) {
        choice.labels = members;
        for (const std::string& name : members)
            choice.flag_names.push_back(name.substr(head.size() + 1));
    }
    return !choice.labels.empty();
}

void take_usual(std::span<const std::string> names, bool required, FieldChoice& choice) {
    // Where a job can do without labels, only the plainest names count.
    const std::vector<std::string_view> usual =
        split(required ? "label labels class category topic target tags categories intent "
                         "sentiment cats accept"
                       : "label labels class category topic target",
              ' ');
    for (const std::string_view name : usual) {
        if (take_family(names, name, choice)) return;
    }
    // Label Studio's, and those in an envelope such as Jira's "fields".
    if (take_family(names, "annotations.result.value", choice) && choice.flag_names.empty()) return;
    choice.labels = choice.flag_names = {};
    for (const std::string_view name : usual) {
        for (const std::string_view envelope : {"fields.", "data.", "_source.", "row."}) {
            if (take_family(names, std::string(envelope).append(name), choice)) return;
        }
    }
}

}  // namespace

void choose_label_fields(std::span<const std::string> names, const std::string& file,
                         const Reading& reading, FieldChoice& choice) {
    const std::string& given = reading.input.label_field;
    if (given.empty() || reading.labels == LabelUse::ignored) {
        take_usual(names, reading.labels == LabelUse::required, choice);
    } else if (!take_family(names, given, choice)) {
        for (const std::string_view field : split(given, ','))
            choice.labels.push_back(find_field(names, std::string(field), "--label-field", file));
        if (choice.labels.size() > 1) choice.flag_names = choice.labels;
    } else if (std::ranges::count(choice.labels, given) > 0) {
        // "Label" is not "label" where a table has both.
        std::erase_if(choice.labels, [&](const std::string& name) {
            return name != given && name.size() == given.size();
        });
    }
    if (!choice.labels.empty()) choice.label = choice.labels.front();
}

}  // namespace lexatlas
