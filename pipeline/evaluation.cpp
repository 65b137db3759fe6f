#include "pipeline/evaluation.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/statistics.hpp"
#include "pipeline/targets.hpp"
#include "views/text_table.hpp"

namespace lexatlas {
namespace {

double macro_f1(std::span<const ClassScores> scores) {
    double sum = 0;
    for (const ClassScores& score : scores) sum += score.f1;
    return ratio(sum, scores.size());
}

}  // namespace

double Evaluation::accuracy() const {
    double right = 0;
    for (const auto& [pair, count] : confusion)
        right += pair.first == pair.second ? static_cast<double>(count) : 0;
    return ratio(right, documents);
}

std::vector<ClassScores> Evaluation::class_scores() const {
    std::vector<std::size_t> truly(labels.size());
    std::vector<std::size_t> predicted(labels.size());
    std::vector<double> right(labels.size());
    for (const auto& [pair, count] : confusion) {
        truly[pair.first] += count;
        predicted[pair.second] += count;
        if (pair.first == pair.second) right[pair.first] = static_cast<double>(count);
    }
    std::vector<ClassScores> scores;
    for (std::size_t c = 0; c < labels.size(); ++c) {
        if (truly[c] + predicted[c] == 0) continue;
        scores.push_back({.label = labels[c],
                          .precision = ratio(right[c], predicted[c]),
                          .recall = ratio(right[c], truly[c]),
                          .f1 = ratio(2 * right[c], truly[c] + predicted[c]),
                          .support = truly[c]});
    }
    return scores;
}

Json Evaluation::to_json() const {
    if (labels.empty()) {
        return Json::Object{{"documents", documents},
                            {"mse", ratio(squared_error, documents)},
                            {"mae", ratio(absolute_error, documents)}};
    }
    const std::vector<ClassScores> scores = class_scores();
    Json::Array classes;
    for (const ClassScores& score : scores) {
        classes.emplace_back(Json::Object{{"label", score.label},
                                          {"precision", score.precision},
                                          {"recall", score.recall},
                                          {"f1", score.f1},
                                          {"support", score.support}});
    }
    std::vector matrix(labels.size(), std::vector<std::size_t>(labels.size()));
    for (const auto& [pair, count] : confusion) matrix[pair.first][pair.second] = count;
    // With one label a document, micro-averaged F1 is the accuracy.
    return Json::Object{{"documents", documents},
                        {"accuracy", accuracy()},
                        {"micro_f1", accuracy()},
                        {"macro_f1", macro_f1(scores)},
                        {"classes", std::move(classes)},
                        {"confusion", Json::Object{{"labels", labels}, {"matrix", matrix}}}};
}

std::string Evaluation::to_text() const {
    if (labels.empty()) {
        return fmt::format("Mean squared error {:.6g}, mean absolute error {:.6g}, on {}\n",
                           ratio(squared_error, documents), ratio(absolute_error, documents),
                           counted(documents, "document"));
    }
    const std::vector<ClassScores> scores = class_scores();
    std::vector<TextRow> rows{{"class", "precision", "recall", "F1", "documents"}};
    for (const ClassScores& score : scores) {
        rows.push_back({score.label, fmt::format("{:.3f}", score.precision),
                        fmt::format("{:.3f}", score.recall), fmt::format("{:.3f}", score.f1),
                        fmt::format("{}", fmt::group_digits(score.support))});
    }
    return fmt::format("{}\nAccuracy {:.2f}%, macro F1 {:.3f}, on {}\n", text_table(rows, "<>"),
                       100 * accuracy(), macro_f1(scores), counted(documents, "document"));
}

Evaluation evaluate(const Predictor& predictor, const Input& input, Context& context) {
    const std::string source = input.paths.empty() ? "" : input.paths.front().string();
    const bool regression = predictor.classes().empty();
    Evaluation evaluation;
    StringSet labels(predictor.classes());
    std::size_t unlabelled = 0;
    const auto tally = [&](const Records& records, std::span<const Prediction> predictions) {
        for (std::size_t d = 0; d < records.size(); ++d) {
            ++(records.labels[d].empty() ? unlabelled : evaluation.documents);
            if (records.labels[d].empty()) continue;
            if (regression) {
                const double error = predictions[d].best.score - numeric_label(records, d, source);
                evaluation.squared_error += error * error;
                evaluation.absolute_error += std::abs(error);
            } else {
                ++evaluation.confusion[{labels.insert(single_label(records, d, source)),
                                        predictions[d].best.class_number}];
            }
        }
    };
    predictor.predict(input, LabelUse::required, 0, tally, context);

    if (evaluation.documents == 0)
        throw Error(fmt::format(
            "{}: no document has a label; choose --label-field, or use `predict`", source));
    if (unlabelled > 0)
        context.journal.warn(
            fmt::format("left out {} with no label", counted(unlabelled, "document")));
    for (std::size_t c = 0; c < labels.size(); ++c) evaluation.labels.emplace_back(labels[c]);
    if (const auto unknown = std::span(evaluation.labels).subspan(predictor.classes().size());
        !unknown.empty()) {
        context.journal.warn(fmt::format(
            "the model does not know {}; those documents count as errors", quoted_list(unknown)));
    }
    return evaluation;
}

}  // namespace lexatlas
