#include "pipeline/result_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lexatlas {
namespace {

bool is_csv(const OutputFile& file) {
    return ascii_lower(file.path().extension().string()) == ".csv";
}

void write_header(OutputFile& file, const std::vector<std::string>& names,
                  std::span<const std::string> kept_fields) {
    if (!is_csv(file)) return;
    std::string text(byte_order_mark);
    CsvRow row(text);
    for (const std::string& name : names) row.text(name);
    for (const std::string& name : kept_fields) row.text(name);
    row.end();
    file.write(text);
}

void end_csv(CsvRow& row, const Records& records, std::size_t d, std::size_t kept_fields) {
    for (std::size_t k = 0; k < kept_fields; ++k) row.text(records.kept[d * kept_fields + k]);
    row.end();
}

void end_json(const Records& records, std::size_t d, std::span<const std::string> kept_fields,
              std::string& text) {
    Json::Object fields;
    for (std::size_t k = 0; k < kept_fields.size(); ++k)
        fields.emplace_back(kept_fields[k], records.kept[d * kept_fields.size() + k]);
    if (!fields.empty()) text += R"(,"fields":)" + Json(std::move(fields)).dump();
    text += "}\n";
}

}  // namespace

void append_placement_json(std::string_view id, const Placement& placement, std::string& text) {
    const auto out = std::back_inserter(text);
    if (!placement.placed()) {
        fmt::format_to(out, R"({{"id":{},"unit":null,"cluster":null,"subcluster":null,"fit":0)",
                       json_string(id));
        return;
    }
    fmt::format_to(out, R"({{"id":{},"unit":{},"cluster":{},"subcluster":{},"fit":{:.4f}{})",
                   json_string(id), placement.unit, placement.cluster, placement.subcluster,
                   placement.fit, placement.outlier ? R"(,"outlier":true)" : "");
}

PlacementWriter::PlacementWriter(OutputFile& file, const TopicMap& map,
                                 std::span<const std::string> kept_fields, Extras extras)
    : file_(file), map_(map), kept_fields_(kept_fields), extras_(extras) {
    std::vector<std::string> names{"id", "cluster", "cluster_label", "subcluster", "unit",
                                   "x",  "y",       "fit",           "outlier"};
    if (extras.labels) names.emplace_back("label");
    write_header(file, names, kept_fields);
}

void PlacementWriter::operator()(const Records& records, const Placements& placements) const {
    file_.write_items(records.size(), [&, csv = is_csv(file_)](std::size_t d, std::string& text) {
        if (csv) {
            append_csv(records, placements[d], d, text);
            return;
        }
        append_placement_json(records.ids[d], placements[d], text);
        if (extras_.names)
            text += R"(,"name":)" + (placements[d].placed()
                                         ? json_string(map_.cluster_labels()[placements[d].cluster])
                                         : "null");
        end_json(records, d, kept_fields_, text);
    });
}

void PlacementWriter::append_csv(const Records& records, const Placement& placement, std::size_t d,
                                 std::string& text) const {
    CsvRow row(text);
    row.text(records.ids[d]);
    if (placement.placed()) {
        const auto columns = static_cast<Index>(map_.grid().columns);
        const Index y = placement.unit / columns;
        row.number(placement.cluster)
            .text(map_.cluster_labels()[placement.cluster])
            .number(placement.subcluster)
            .number(placement.unit)
            .number(placement.unit % columns)
            .number(y);
    } else {
        row.text("").text("").text("").text("").text("").text("");
    }
    row.text(fmt::format("{:.4f}", placement.fit)).text(placement.outlier ? "yes" : "");
    if (extras_.labels) {
        std::string labels(records.labels[d]);
        std::ranges::replace(labels, label_separator, ';');
        row.text(labels);
    }
    end_csv(row, records, d, kept_fields_.size());
}

PredictionWriter::PredictionWriter(OutputFile& file, const Predictor& predictor,
                                   std::span<const std::string> kept_fields, std::size_t top)
    : file_(file), classes_(predictor.classes()), kept_fields_(kept_fields) {
    std::vector<std::string> names{"id", "label", "score"};
    if (classes_.empty()) names = {"id", "value"};
    for (std::size_t rank = 1; rank <= std::min(top, classes_.size()); ++rank) {
        names.push_back(fmt::format("label_{}", rank));
        names.push_back(fmt::format("score_{}", rank));
    }
    write_header(file, names, kept_fields);
}

void PredictionWriter::operator()(const Records& records,
                                  std::span<const Prediction> predictions) const {
    file_.write_items(records.size(), [&, csv = is_csv(file_)](std::size_t d, std::string& text) {
        if (csv) {
            append_csv(records, predictions[d], d, text);
        } else {
            append_json(records, predictions[d], d, text);
        }
    });
}

void PredictionWriter::append_csv(const Records& records, const Prediction& prediction,
                                  std::size_t d, std::string& text) const {
    CsvRow row(text);
    row.text(records.ids[d]);
    if (classes_.empty()) {
        row.text(fmt::format("{:.9g}", prediction.best.score));
    } else {
        row.text(classes_[prediction.best.class_number]).number(prediction.best.score);
    }
    for (const ScoredClass& other : prediction.top)
        row.text(classes_[other.class_number]).number(other.score);
    end_csv(row, records, d, kept_fields_.size());
}

void PredictionWriter::append_json(const Records& records, const Prediction& prediction,
                                   std::size_t d, std::string& text) const {
    const auto members = [&](const ScoredClass& scored) {
        if (classes_.empty())
            return fmt::format(R"("label":{0:.9g},"value":{0:.9g})", scored.score);
        return fmt::format(R"("label":{},"score":{:.9g})",
                           json_string(classes_[scored.class_number]), scored.score);
    };
    text += fmt::format(R"({{"id":{},{})", json_string(records.ids[d]), members(prediction.best));
    for (const char* before = R"(,"top":[)"; const ScoredClass& other : prediction.top) {
        text += fmt::format("{}{{{}}}", std::exchange(before, ","), members(other));
    }
    if (!prediction.top.empty()) text += ']';
    end_json(records, d, kept_fields_, text);
}

}  // namespace lexatlas
