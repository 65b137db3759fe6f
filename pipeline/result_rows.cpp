#include "pipeline/result_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace lexatlas {
namespace {

std::string members_of_example(const Exemplar& example) {
    std::string text =
        fmt::format(R"("id":{},"label":{},"similarity":{:.3f})", json_string(example.id),
                    json_string(example.label), example.similarity);
    if (example.guessed) text += R"(,"guessed":true)";
    if (!example.text.empty()) text += R"(,"text":)" + json_string(example.text);
    return text;
}

}  // namespace

bool is_csv(const OutputFile& file) {
    return file.has_extension(".csv");
}

void write_header(OutputFile& file, const std::vector<std::string>& names,
                  std::span<const std::string> kept_fields) {
    if (table_format_of(file) == TableFormat::json_lines) return;
    if (!is_csv(file))
        throw UsageError(file.path().string() +
                         ": these results are JSON Lines or CSV; name the file .jsonl or .csv");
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

Json kept_json(const Records& records, std::size_t d, std::span<const std::string> kept_fields) {
    Json::Object fields;
    for (std::size_t k = 0; k < kept_fields.size(); ++k)
        fields.emplace_back(kept_fields[k], records.kept[d * kept_fields.size() + k]);
    return fields;
}

void end_json(const Records& records, std::size_t d, std::span<const std::string> kept_fields,
              std::string& text) {
    if (!kept_fields.empty()) text += R"(,"fields":)" + kept_json(records, d, kept_fields).dump();
    text += "}\n";
}

PredictionWriter::PredictionWriter(OutputFile& file, const Predictor& predictor,
                                   std::span<const std::string> kept_fields,
                                   const PredictOptions& options, std::optional<double> min_score)
    : file_(file),
      classes_(predictor.classes()),
      multi_label_(predictor.multi_label()),
      kept_fields_(kept_fields),
      explain_(options.explain),
      examples_(options.explain && predictor.keeps_examples()),
      rejects_(options.reject.has_value()),
      min_score_(min_score) {
    predictor.check(options);
    if (min_score && classes_.empty())
        throw UsageError("--min-score is for classifiers, and this model gives values");
    if (table_format_of(file) == TableFormat::json_lines) return;
    HeldTable columns{{"id"}, {multi_label_ ? "labels" : "label"}, {"score", CellType::real}};
    if (classes_.empty()) columns = {{"id"}, {"value", CellType::real}};
    if (rejects_) columns.emplace_back("guess");
    for (std::size_t rank = 1; rank <= std::min(options.top, classes_.size()); ++rank) {
        columns.emplace_back(fmt::format("label_{}", rank));
        columns.emplace_back(fmt::format("score_{}", rank), CellType::real);
    }
    if (explain_) columns.emplace_back("words");
    if (examples_) columns.emplace_back("examples");
    table_ = std::make_shared<TableWriter>(file, std::move(columns), kept_fields);
}

void PredictionWriter::operator()(const DocumentBatch& batch,
                                  std::span<const Prediction> predictions) const {
    if (table_) {
        table_->write(predictions.size(), [&](std::size_t d, TableRows& row) {
            add_row(batch.records, predictions[d], d, row);
        });
    } else {
        file_.write_items(predictions.size(), [&](std::size_t d, std::string& text) {
            append_json(batch.records, predictions[d], d, text);
        });
    }
}

void PredictionWriter::finish(Journal& journal) const {
    if (table_) table_->finish(journal);
}

std::vector<std::string> PredictionWriter::labels_of(const Prediction& prediction) const {
    std::vector<std::string> labels;
    if (prediction.rejected || (multi_label_ && prediction.labels.empty())) return labels;
    for (const ScoredClass& scored :
         multi_label_ ? std::span(prediction.labels) : std::span(&prediction.best, 1)) {
        if (scored.score >= min_score_.value_or(-INFINITY))
            labels.emplace_back(classes_[scored.class_number]);
    }
    if (labels.empty()) labels.emplace_back("unsure");
    return labels;
}

void PredictionWriter::add_row(const Records& records, const Prediction& prediction, std::size_t d,
                               TableRows& row) const {
    row.text(records.ids[d]);
    if (classes_.empty()) {
        row.text(fmt::format("{:.9g}", prediction.best.score));
    } else {
        row.text(fmt::format("{}", fmt::join(labels_of(prediction), ";")))
            .number(prediction.best.score);
    }
    if (rejects_) row.text(classes_[prediction.best.class_number]);
    for (const ScoredClass& other : prediction.top)
        row.text(classes_[other.class_number]).number(other.score);
    std::string words;
    for (const Evidence& word : prediction.words) (words += words.empty() ? "" : ", ") += word.term;
    if (explain_) row.text(words);
    std::string examples;
    for (const Exemplar& example : prediction.examples)
        examples +=
            fmt::format("{}{} ({})", examples.empty() ? "" : ", ", example.id, example.label);
    if (examples_) row.text(examples);
    row.kept(records, d, kept_fields_.size()).end();
}

void PredictionWriter::append_json(const Records& records, const Prediction& prediction,
                                   std::size_t d, std::string& text) const {
    const auto out = std::back_inserter(text);
    const auto append_list = [&](std::string_view name, const auto& items, const auto& members) {
        fmt::format_to(out, R"(,"{}":[)", name);
        for (const char* before = ""; const auto& item : items)
            fmt::format_to(out, "{}{{{}}}", std::exchange(before, ","), members(item));
        text += ']';
    };
    fmt::format_to(out, R"({{"id":{},)", json_string(records.ids[d]));
    if (classes_.empty()) {
        fmt::format_to(out, R"("label":{0:.9g},"value":{0:.9g})", prediction.best.score);
    } else {
        const std::vector<std::string> labels = labels_of(prediction);
        if (multi_label_) {
            text += R"("labels":)" + Json(labels).dump();
        } else {
            text += R"("label":)" + (labels.empty() ? "null" : json_string(labels.front()));
        }
        fmt::format_to(out, R"(,"score":{:.9g})", prediction.best.score);
        if (prediction.rejected || prediction.best.score < min_score_.value_or(-INFINITY))
            text += R"(,"guess":)" + json_string(classes_[prediction.best.class_number]);
    }
    if (!prediction.top.empty()) {
        append_list("top", prediction.top, [&](const ScoredClass& scored) {
            return fmt::format(R"("label":{},"score":{:.9g})",
                               json_string(classes_[scored.class_number]), scored.score);
        });
    }
    if (explain_) {
        append_list("words", prediction.words, [](const Evidence& word) {
            return fmt::format(R"("word":{},"weight":{:.4g})", json_string(word.term), word.weight);
        });
    }
    if (examples_) append_list("examples", prediction.examples, members_of_example);
    end_json(records, d, kept_fields_, text);
}

}  // namespace lexatlas
