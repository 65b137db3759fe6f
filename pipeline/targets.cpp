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

}  // namespace

std::vector<Index> classes_of(std::string_view labels, StringSet& known) {
    std::vector<Index> classes;
    for (const std::string_view label : split(labels, label_separator)) {
        if (const Index c = known.insert(label); std::ranges::count(classes, c) == 0)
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
    Targets targets;
    StringSet found;
    for (Index d = 0; d < records.size(); ++d) {
        const bool lacks_label = records.labels[d].empty() && type != SvmType::one_class;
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
    warn_of_case(targets.names, journal);
    return targets;
}

}  // namespace lexatlas
