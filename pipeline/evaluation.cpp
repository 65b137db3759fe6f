#include "pipeline/evaluation.hpp"

#include <fmt/format.h>

#include <cmath>

#include "pipeline/targets.hpp"

namespace lexatlas {
namespace {

void keep_worst(std::vector<Evaluation::Mistake>& mistakes) {
    constexpr std::size_t count = 100;
    std::ranges::stable_sort(mistakes, std::greater{}, &Evaluation::Mistake::score);
    mistakes.resize(std::min(mistakes.size(), count));
}

/// A class from a program's memory may be spelled "1.0", where a file's would be read as "1".
StringSet as_in_files(const StringList& classes) {
    const StringSet given(classes);
    StringSet labels;
    for (std::size_t c = 0; c < classes.size(); ++c) {
        const std::string_view plain = canonical_label(classes[c]);
        const bool taken = given.find(plain) != no_index || labels.find(plain) != no_index;
        labels.insert(taken ? classes[c] : plain);
    }
    return labels;
}

void count_rejection(const Prediction& prediction, bool known, bool right,
                     Evaluation::Rejection& counts) {
    ++(known ? counts.known : counts.outside);
    if (!known && prediction.rejected) ++counts.caught;
    if (!known || prediction.rejected) return;
    ++counts.kept;
    if (right) ++counts.right;
}

/// The first `classes` of the labels are the model's.
void add_answer(const DocumentBatch& batch, std::size_t d, const Prediction& prediction,
                std::size_t classes, StringSet& labels, Evaluation& evaluation) {
    constexpr std::size_t quoted_bytes = 2000;
    std::vector<Index> truth = classes_of(batch.records.labels[d], labels);
    std::vector<Index> predicted;
    predicted.reserve(prediction.labels.size());
    for (const ScoredClass& scored : prediction.labels) predicted.push_back(scored.class_number);
    if (!evaluation.multi_label) predicted = {prediction.best.class_number};
    evaluation.tally.add(truth, predicted);
    const auto is_among = [](Index c, std::span<const Index> classes) {
        return std::ranges::count(classes, c) > 0;
    };
    for (const Index wanted : truth) {
        for (const Index given : predicted) {
            if (wanted == given || (!is_among(wanted, predicted) && !is_among(given, truth)))
                ++evaluation.confusion[{wanted, given}];
        }
    }
    const bool right =
        truth.empty() ? predicted.empty() : is_among(prediction.best.class_number, truth);
    evaluation.answers.push_back({.score = prediction.best.score, .right = right});
    if (evaluation.rejection)
        count_rejection(prediction, std::ranges::min(truth) < classes, right,
                        *evaluation.rejection);
    if (right || truth.empty()) return;
    evaluation.mistakes.push_back(
        {.id = std::string(batch.records.ids[d]),
         .text = std::string(batch.texts.empty() ? "" : first_bytes(batch.texts[d], quoted_bytes)),
         .truth = std::move(truth),
         .predicted = prediction.best.class_number,
         .score = prediction.best.score});
}

}  // namespace

Evaluation evaluate(const Predictor& predictor, const Input& input, PredictOptions options,
                    Context& context) {
    const std::string source = input.paths.empty() ? held_name : input.paths.front().string();
    const bool regression = predictor.classes().empty();
    Evaluation evaluation{.multi_label = predictor.multi_label(),
                          .calibrated = predictor.calibrated()};
    if (options.reject) evaluation.rejection = Evaluation::Rejection{.rate = *options.reject};
    StringSet labels =
        input.held ? StringSet(predictor.classes()) : as_in_files(predictor.classes());
    std::size_t unlabelled = 0;
    const auto tally = [&](const DocumentBatch& batch, std::span<const Prediction> predictions) {
        const Records& records = batch.records;
        for (std::size_t d = 0; d < records.size(); ++d) {
            const bool lacks_label =
                records.labels[d].empty() ||
                (records.labels[d] == none_of_the_labels && !predictor.allows_none());
            ++(lacks_label ? unlabelled : evaluation.documents);
            if (lacks_label) continue;
            if (regression) {
                const double error = predictions[d].best.score - numeric_label(records, d, source);
                evaluation.squared_error += error * error;
                evaluation.absolute_error += std::abs(error);
            } else {
                add_answer(batch, d, predictions[d], predictor.classes().size(), labels,
                           evaluation);
            }
        }
        keep_worst(evaluation.mistakes);
    };
    options.labels = LabelUse::required;
    predictor.predict(input, options, tally, context);

    if (evaluation.documents + unlabelled == 0)
        throw Error(fmt::format("{}: holds no documents", source));
    if (evaluation.documents == 0)
        throw Error(fmt::format(
            "{}: no document has a label; choose --label-field, or use `predict`", source));
    if (unlabelled > 0)
        context.journal.warn(
            fmt::format("left out {} with no label", counted(unlabelled, "document")));
    evaluation.labels = labels.strings().items();
    if (const auto unknown = std::span(evaluation.labels).subspan(predictor.classes().size());
        !unknown.empty()) {
        context.journal.warn(fmt::format(
            "the model does not know {}; those documents count as errors", quoted_list(unknown)));
    }
    return evaluation;
}

}  // namespace lexatlas
