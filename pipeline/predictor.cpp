#include "pipeline/predictor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/names.hpp"
#include "pipeline/batches.hpp"

namespace lexatlas {
namespace {

/// The `top` classes by score, with `best` first whatever its own.
std::vector<ScoredClass> ranked(std::span<const double> scores, Index best, std::size_t top) {
    std::vector<ScoredClass> classes;
    classes.reserve(scores.size());
    for (Index c = 0; c < scores.size(); ++c)
        classes.push_back({.class_number = c, .score = scores[c]});
    std::ranges::stable_sort(classes, std::greater{}, [&](const ScoredClass& scored) {
        return std::pair(scored.class_number == best, scored.score);
    });
    classes.resize(std::min(top, classes.size()));
    return classes;
}

Prediction prediction_of(const Verdict& verdict, std::size_t classes, std::size_t top) {
    Prediction prediction{.best = {.class_number = verdict.class_number, .score = verdict.score}};
    if (top == 0) return prediction;
    std::vector<double> scores = verdict.probabilities;
    while (scores.size() < classes)
        scores.push_back(winning_margin(verdict.decisions, classes, scores.size()));
    prediction.top = ranked(scores, verdict.class_number, top);
    return prediction;
}

}  // namespace

Predictor Predictor::load(const ModelReader& file) {
    if (file.kind() != kind) {
        throw Error(fmt::format("{}: is a {}; use `place` with it, or make a model with `train`",
                                file.path().string(), printable(file.kind())));
    }
    Parts parts{.scaling = Scaling::load(file),
                .machine = KernelMachine::load(file),
                .classes = file.strings("classes"),
                .class_sizes = file.array<Index>("class_sizes"),
                .training = file.settings()["training"]};
    if (file.settings().find("features")) parts.vectorizer = Vectorizer::load(file);
    file.require(
        parts.classes.size() ==
                (regresses(parts.machine.type) ? 0 : parts.machine.expansion().classes()) &&
            parts.class_sizes.size() == (classifies(parts.machine.type) ? parts.classes.size() : 0),
        "classes");
    return Predictor(std::move(parts));
}

void Predictor::save(OutputFile& file) const {
    ModelWriter writer{std::string(kind)};
    if (parts_.vectorizer) parts_.vectorizer->save(writer);
    parts_.scaling.save(writer);
    parts_.machine.save(writer);
    writer.add("classes", parts_.classes);
    writer.add("class_sizes", parts_.class_sizes);
    writer.set("training", parts_.training);
    writer.write(file);
}

Json Predictor::describe() const {
    return Json::Object{{"kind", kind},
                        {"machine", parts_.machine.settings()},
                        {"training", parts_.training},
                        {"features", parts_.vectorizer ? parts_.vectorizer->settings() : Json()},
                        {"scale", name_of(parts_.scaling.kind())},
                        {"classes", parts_.classes.items()}};
}

Prediction Predictor::prior(std::size_t top) const {
    std::vector<double> shares(parts_.class_sizes.begin(), parts_.class_sizes.end());
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (double& share : shares) share /= total;
    const Index best = std::ranges::max_element(shares) - shares.begin();
    return {.best = {.class_number = best, .score = shares[best]},
            .top = ranked(shares, best, top)};
}

std::vector<Prediction> Predictor::predict_rows(SparseMatrix rows, std::size_t top,
                                                Context& context) const {
    const Rows vectors = host_rows(parts_.scaling.apply(std::move(rows)));
    std::vector<Prediction> predictions(vectors->shape().rows);
    const bool has_prior = parts_.vectorizer && !parts_.class_sizes.empty();
    const auto record = [&](std::size_t d, const Verdict& verdict) {
        predictions[d] = has_prior && vectors->host().row(d).empty()
                             ? prior(top)
                             : prediction_of(verdict, classes().size(), top);
    };
    parts_.machine.predict(vectors, parts_.machine.gives_probabilities(), record, context);
    return predictions;
}

void Predictor::predict(const Input& input, LabelUse labels, std::size_t top, const Sink& sink,
                        Context& context) const {
    Reader reader(input, labels, context.journal, context.seed);
    require_kind(reader, parts_.vectorizer.has_value());
    const auto to_rows = [&](DocumentBatch& batch) {
        return parts_.vectorizer ? parts_.vectorizer->transform(batch.texts)
                                 : std::move(batch.vectors);
    };
    for_each_large_batch(reader, to_rows, [&](const Records& records, SparseMatrix rows) {
        sink(records, predict_rows(std::move(rows), top, context));
    });
}

}  // namespace lexatlas
