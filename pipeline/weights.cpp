#include "pipeline/weights.hpp"

#include <fmt/format.h>

#include "corpora/io/text.hpp"
#include "pipeline/fields.hpp"

namespace lexatlas {
namespace {

constexpr std::string_view weight_rule = "give a number from 0 to 1e30, such as 1";

bool is_weight(double number) {
    return number >= 0 && number <= 1e30;
}

}  // namespace

std::vector<double> read_weights(const Path& path) {
    std::vector<double> weights;
    for_each_line(read_text(path), [&](std::string_view line) {
        if (!is_weight(weights.emplace_back(parse_number(trim(line)).value_or(-1))))
            throw Error(fmt::format(R"({}, line {}: "{}" is not a weight; {})", path.string(),
                                    weights.size(), printable(line), weight_rule));
    });
    if (weights.empty())
        throw Error(path.string() + ": holds no weights; give one a line, for each document");
    return weights;
}

void drop_weightless(DocumentBatch& batch, const Input& input, const std::string& name) {
    const StringList values = field_values(batch.records, input, name);
    DocumentBatch rest;
    for (std::size_t d = 0; d < values.size(); ++d) {
        if (parse_number(trim(values[d])) != 0) rest.append(batch, d, input.keep_fields.size());
    }
    batch.records = std::move(rest.records);
    batch.texts = std::move(rest.texts);
}

std::vector<float> weights_of(const Records& records, const Input& input,
                              const TrainOptions& options, const std::string& source) {
    const bool listed = options.weight_field.empty();
    if (listed && options.weights.empty()) return {};
    if (listed && options.weights.size() != records.size())
        throw Error(fmt::format("{}: holds {}, but has {}; give one for each", source,
                                counted(records.size(), "document"),
                                counted(options.weights.size(), "weight")));
    const StringList values =
        listed ? StringList() : field_values(records, input, options.weight_field);
    std::vector<float> weights(records.size(), 1);
    for (std::size_t d = 0; d < records.size(); ++d) {
        if (records.labels[d].empty() && options.svm.type != SvmType::one_class) continue;
        const double weight =
            listed ? options.weights[d] : parse_number(trim(values[d])).value_or(-1);
        if (!is_weight(weight)) {
            const std::string given = listed ? fmt::to_string(weight) : printable(values[d]);
            throw Error(
                fmt::format(R"({}: document "{}" has {}; {})", source, printable(records.ids[d]),
                            given.empty() ? "no weight" : fmt::format(R"(the weight "{}")", given),
                            weight_rule));
        }
        weights[d] = static_cast<float>(weight);
    }
    return weights;
}

void silence_classes(const std::map<std::string, double>& class_weights, const Records& records,
                     std::vector<float>& weights) {
    std::map<std::string_view, bool> found;
    for (const auto& [label, weight] : class_weights) {
        if (weight == 0) found[canonical_label(label)] = false;
    }
    if (found.empty()) return;
    weights.resize(records.size(), 1);
    for (std::size_t d = 0; d < records.size(); ++d) {
        bool silent = true;
        for (const std::string_view label : split(records.labels[d], label_separator)) {
            const auto entry = found.find(canonical_label(label));
            silent = silent && entry != found.end();
            if (entry != found.end()) entry->second = true;
        }
        if (silent) weights[d] = 0;
    }
    for (const auto& [label, is_found] : found) {
        if (!is_found)
            throw UsageError(
                fmt::format(R"(--class-weight: no class is called "{}")", printable(label)));
    }
}

}  // namespace lexatlas
