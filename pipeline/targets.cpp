#include "pipeline/targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/random.hpp"
#include "tokenize/words/segmenter.hpp"

namespace lexatlas {
namespace {

/// Numbers first, by value.
auto sort_key(std::string_view label) {
    const std::optional<double> number = parse_number(label);
    return std::tuple(!number, number.value_or(0), label);
}

void sort_classes(const StringSet& found, Targets& targets) {
    std::vector<Index> order = sequence(found.size());
    std::ranges::sort(order, {}, [&](Index c) { return sort_key(found[c]); });
    for (const Index c : order) targets.names.push_back(found[c]);
    targets.classes.width = found.size();
    targets.classes = transpose(select_rows(transpose(targets.classes), order));
}

void warn_of_case(const StringList& names, Journal& journal) {
    std::map<std::string, std::string_view> spellings;
    for (std::size_t c = 0; c < names.size(); ++c) {
        std::string key = fold(names[c]);
        key.erase(key.find_last_not_of('.') + 1);
        const auto [earlier, added] = spellings.emplace(key, names[c]);
        if (added) continue;
        journal.warn(fmt::format(
            R"(the labels "{}" and "{}" differ only in case, width or a final stop, and are two classes)",
            printable(earlier->second), printable(names[c])));
        return;
    }
}

/// "billing, login" is likely two labels if each of them stands alone too.
void warn_of_joined(const StringSet& classes, Journal& journal) {
    for (std::size_t c = 0; c < classes.size(); ++c) {
        for (const char separator : std::string_view(",;|#/+&\n ")) {
            const std::vector<std::string_view> parts = split(classes[c], separator);
            const auto known = std::ranges::count_if(
                parts, [&](std::string_view part) { return classes.find(trim(part)) != no_index; });
            // Nothing else is usually written with the first three.
            const bool plain = separator == ',' || separator == ';' || separator == '|';
            if (parts.size() < 2 || known < (plain ? 1 : std::ssize(parts))) continue;
            journal.warn(fmt::format(
                R"(the label "{}" is one class; if it is several, give --label-separator {})",
                printable(classes[c]),
                separator == '\n' ? "newline" : fmt::format("'{}'", separator)));
            return;
        }
    }
}

/// true, True and TRUE are one class, which keeps the spelling that came first.
std::string_view as_known(std::string_view label, const StringSet& known) {
    if (label.size() > 5 || known.find(label) != no_index) return label;
    for (const std::string_view spelling : {"true", "True", "TRUE", "false", "False", "FALSE"}) {
        if (ascii_lower(spelling) == ascii_lower(label) && known.find(spelling) != no_index)
            return spelling;
    }
    return label;
}

/// An empty list means "none of these" where other lists have several labels. Elsewhere it is how
/// annotation tools mark what no one has labelled yet.
bool teaches_none(const StringList& labels) {
    bool none = false;
    bool several = false;
    for (std::size_t d = 0; d < labels.size(); ++d) {
        none = none || labels[d] == none_of_the_labels;
        several = several || (labels[d].size() > 1 && labels[d].find(label_separator) != npos);
    }
    return none && several;
}

}  // namespace

std::vector<Index> classes_of(std::string_view labels, StringSet& known) {
    std::vector<Index> classes;
    if (labels == none_of_the_labels) return classes;
    for (const std::string_view label : split(labels, label_separator)) {
        if (const Index c = known.insert(as_known(label, known));
            std::ranges::count(classes, c) == 0)
            classes.push_back(c);
    }
    return classes;
}

double numeric_label(const Records& records, std::size_t d, const std::string& source) {
    if (const auto number = parse_number(records.labels[d])) return *number;
    throw Error(fmt::format(
        R"({}: document "{}" has the label "{}", but regression needs a number; check --label-field)",
        source, printable(records.ids[d]), printable(records.labels[d])));
}

Targets read_targets(const Records& records, std::span<const float> weights, SvmType type,
                     const std::string& source, Journal& journal) {
    Targets targets{.allows_none = classifies(type) && teaches_none(records.labels)};
    StringSet found;
    for (Index d = 0; d < records.size(); ++d) {
        const bool blank = records.labels[d].empty() ||
                           (records.labels[d] == none_of_the_labels && !targets.allows_none);
        const bool lacks_label = blank && type != SvmType::one_class;
        if (lacks_label) targets.unlabelled.push_back(d);
        if (lacks_label || (!weights.empty() && weights[d] == 0)) continue;
        targets.documents.push_back(d);
        if (!weights.empty()) targets.counts.push_back(weights[d]);
        if (type == SvmType::one_class) continue;
        if (regresses(type)) {
            targets.values.push_back(numeric_label(records, d, source));
            continue;
        }
        for (const Index c : classes_of(records.labels[d], found)) targets.classes.push(c, 1);
        targets.classes.end_row();
    }
    if (targets.unlabelled.size() == records.size()) {
        throw Error(
            fmt::format("{}: no document has a label; choose --label-field, put the files in "
                        "one sub-folder per class, or name the classes with --classes",
                        source));
    }
    if (targets.documents.empty())
        throw Error(source + ": every example has the weight 0; give some a weight above that");
    if (classifies(type)) sort_classes(found, targets);
    if (targets.classes.width == 1)
        throw Error(
            source +
            ": all examples are of one class; a classifier needs two, so check --label-field");
    if (type == SvmType::one_class) {
        targets.names.push_back("1");
        targets.names.push_back("-1");
    }
    if (targets.names.items() == std::vector<std::string>{"0", "1"} &&
        targets.classes.nonzeros() == 2 * targets.documents.size())
        throw Error(source +
                    ": the labels look like 0/1 indicators of two classes; give them names, or a "
                    "column each");
    warn_of_case(targets.names, journal);
    warn_of_joined(found, journal);
    return targets;
}

}  // namespace lexatlas
