#include "pipeline/targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/random.hpp"
#include "tokenize/segmenter.hpp"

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
    std::vector<Index> rank(order.size());
    for (const Index c : order) {
        rank[c] = targets.names.size();
        targets.names.push_back(found[c]);
    }
    for (Index& c : targets.classes) c = c == no_index ? c : rank[c];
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

std::string_view single_label(const Records& records, std::size_t d, const std::string& source) {
    if (records.labels[d].find(label_separator) == std::string_view::npos) return records.labels[d];
    throw Error(
        fmt::format("{}: document \"{}\" has several labels, and a kernel SVM takes one; choose "
                    "another --label-field",
                    source, printable(records.ids[d])));
}

double numeric_label(const Records& records, std::size_t d, const std::string& source) {
    if (const auto number = parse_number(single_label(records, d, source))) return *number;
    throw Error(fmt::format(
        R"({}: document "{}" has the label "{}", but regression needs a number; check --label-field)",
        source, printable(records.ids[d]), printable(records.labels[d])));
}

Targets read_targets(const Records& records, SvmType type, const std::string& source,
                     Journal& journal) {
    Targets targets{.classes = std::vector<Index>(records.size())};
    if (type == SvmType::one_class) {
        targets.names.push_back("1");
        targets.names.push_back("-1");
        return targets;
    }
    StringSet found;
    for (std::size_t d = 0; d < records.size(); ++d) {
        const bool missing = records.labels[d].empty();
        if (regresses(type))
            targets.values.push_back(missing ? 0 : numeric_label(records, d, source));
        if (missing) {
            targets.classes[d] = no_index;
        } else if (classifies(type)) {
            targets.classes[d] = found.insert(single_label(records, d, source));
        }
    }
    const std::size_t missing = std::ranges::count(targets.classes, no_index);
    if (missing == records.size()) {
        throw Error(
            fmt::format("{}: no document has a label; choose --label-field, or put the files in "
                        "one sub-folder per class",
                        source));
    }
    if (missing > 0)
        journal.warn(fmt::format("left out {} with no label", counted(missing, "document")));
    if (classifies(type)) sort_classes(found, targets);
    warn_of_case(targets.names, journal);
    return targets;
}

}  // namespace lexatlas
