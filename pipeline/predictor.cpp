#include "pipeline/predictor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/names.hpp"
#include "core/statistics.hpp"
#include "svm/kernel/kernel_expansion.hpp"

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

Prediction prediction_of(std::span<const double> outputs, const DecisionRule& rule,
                         std::size_t top) {
    const std::vector<double> scores = rule.scores(outputs);
    Prediction prediction{.familiarity = {.lead = Familiarity::lead_of(outputs)}};
    for (const Index c : rule.labels(outputs))
        prediction.labels.push_back({.class_number = c, .score = scores[c]});
    const Index best = std::ranges::max_element(outputs) - outputs.begin();
    prediction.best = prediction.labels.empty()
                          ? ScoredClass{.class_number = best, .score = scores[best]}
                          : prediction.labels.front();
    if (!rule.multi_label()) prediction.labels.clear();
    if (top > 0) prediction.top = ranked(scores, prediction.best.class_number, top);
    return prediction;
}

std::shared_ptr<const Scorer> load_scorer(const ModelReader& file) {
    if (file.kind() == LinearModel::file_kind) return std::make_shared<LinearModel>(file);
    if (file.kind() == KernelMachine::file_kind) return std::make_shared<KernelMachine>(file);
    return std::make_shared<KernelExpansion>(file);
}

}  // namespace

Predictor Predictor::load(const ModelReader& file) {
    if (!file.settings().find("training")) {
        throw Error(fmt::format("{}: is a {}; use `{}` with it, or make a model with `train`",
                                file.path().string(), printable(file.kind()),
                                file.kind() == Vectorizer::kind ? "vectorize --model" : "place"));
    }
    Parts parts{.featurizer = Featurizer::load(file),
                .scorer = load_scorer(file),
                .classes = file.strings("classes"),
                .class_sizes = file.array<Index>("class_sizes"),
                .training = file.settings()["training"]};
    const auto& meaning = parts.featurizer.meaning();
    parts.exemplars = Exemplars::load(file, meaning ? meaning->width() : 0);
    parts.rejector = Rejector::load(file);
    const std::size_t classes = parts.classes.size();
    parts.rule = DecisionRule::load(file, classes);
    const bool single = classes == 0 || (classes == 2 && !parts.rule.multi_label());
    file.require(parts.scorer->outputs() == (single ? 1 : classes) &&
                     (parts.class_sizes.empty() || parts.class_sizes.size() == classes),
                 "classes");
    return Predictor(std::move(parts));
}

const KernelMachine* Predictor::voting_machine() const {
    if (parts_.rule.calibrated() || classes().empty()) return nullptr;
    return dynamic_cast<const KernelMachine*>(parts_.scorer.get());
}

const LinearModel* Predictor::linear_model() const {
    return dynamic_cast<const LinearModel*>(parts_.scorer.get());
}

bool Predictor::calibrated() const {
    return voting_machine() ? voting_machine()->gives_probabilities() : parts_.rule.calibrated();
}

void Predictor::save(OutputFile& file) const {
    ModelWriter writer{std::string(parts_.scorer->kind())};
    parts_.featurizer.save(writer);
    parts_.scorer->save(writer);
    parts_.rule.save(writer);
    parts_.exemplars.save(writer);
    if (parts_.rejector) parts_.rejector->save(writer);
    writer.add("classes", parts_.classes);
    writer.add("class_sizes", parts_.class_sizes);
    writer.set("training", parts_.training);
    writer.write(file);
}

Json Predictor::describe() const {
    Json::Object machine = parts_.scorer->settings().members();
    for (auto& [name, value] : machine) {
        if (name == "probabilities") value = calibrated();
    }
    return Json::Object{
        {"kind", parts_.scorer->kind()},
        {"machine", std::move(machine)},
        {"training", parts_.training},
        {"calibrated", calibrated()},
        {"multi_label", multi_label()},
        {"can_reject", parts_.rejector.has_value()},
        {"features", parts_.featurizer.words() ? parts_.featurizer.words()->settings() : Json()},
        {"meaning", parts_.featurizer.meaning() ? parts_.featurizer.meaning()->settings() : Json()},
        {"columns", parts_.featurizer.takes_vectors() ? Json(parts_.featurizer.columns()) : Json()},
        {"feature_fields",
         parts_.featurizer.fields() ? Json(parts_.featurizer.fields()->names()) : Json()},
        {"scale", name_of(parts_.featurizer.scaling().kind())},
        {"classes", parts_.classes.items()}};
}

std::vector<std::vector<Evidence>> Predictor::strongest_terms(std::size_t count) const {
    const LinearModel* model = linear_model();
    if (!model) return {};
    return Explainer(*model, parts_.featurizer, classes().size()).strongest_terms(count);
}

Prediction Predictor::prior(std::size_t top) const {
    std::vector<double> shares(parts_.class_sizes.begin(), parts_.class_sizes.end());
    for (double& share : shares)
        share = ratio(share, parts_.training["examples"].count()) - (calibrated() ? 0 : 1);
    const Index best = std::ranges::max_element(shares) - shares.begin();
    Prediction prediction{.best = {.class_number = best, .score = shares[best]},
                          .top = ranked(shares, best, top)};
    if (multi_label()) prediction.labels = {prediction.best};
    return prediction;
}

std::vector<Prediction> Predictor::predict_rows(const Features& features, std::size_t top,
                                                Context& context) const {
    std::vector<Prediction> predictions(features.rows());
    const auto take_verdict = [&](std::size_t d, const Verdict& verdict) {
        predictions[d] = prediction_of(verdict, classes().size(), top);
    };
    const auto take_outputs = [&](std::size_t d, std::span<const double> outputs) {
        predictions[d] = classes().empty() ? Prediction{.best = {.score = outputs.front()}}
                                           : prediction_of(outputs, parts_.rule, top);
    };
    if (const KernelMachine* machine = voting_machine()) {
        machine->predict(features.joined(), calibrated(), take_verdict, context);
    } else {
        parts_.scorer->score(features, take_outputs, context);
    }
    for (std::size_t d = 0;
         d < predictions.size() && parts_.featurizer.words() && !parts_.class_sizes.empty(); ++d) {
        if (features.is_blank(d)) predictions[d] = prior(top);
    }
    return predictions;
}

void Predictor::check(const PredictOptions& options) const {
    if (options.explain && !linear_model())
        throw UsageError(
            "--explain needs a linear model, and this one has a kernel; train it with --solver "
            "linear");
    if (!options.reject) return;
    if (std::isnan(*options.reject) || *options.reject < 0 || *options.reject >= 1)
        throw UsageError(
            fmt::format("--reject-rate: {} is not a share from 0 to below 1", *options.reject));
    if (classes().empty())
        throw UsageError("--reject is for classifiers, and this model gives values");
    if (parts_.rejector) return;
    throw UsageError(fmt::format(
        "--reject needs to know how held-out documents scored, which this model does not, since "
        "{}; or use --min-score",
        parts_.rule.calibrated()
            ? "an earlier lexatlas made it; train it again"
            : "training held none out; train it with --probability, on two examples or more of "
              "each class"));
}

void Predictor::predict(const Input& input, const PredictOptions& options, const Sink& sink,
                        Context& context) const {
    check(options);
    Reader reader(parts_.featurizer.with_fields(input), options.labels, context.journal,
                  context.seed);
    const auto answer = [&](const DocumentBatch& batch, const Features& features) {
        std::vector<Prediction> predictions = predict_rows(features, options.top, context);
        if (options.explain) explain(batch, features, predictions);
        if (keeps_examples() && (options.explain || options.reject))
            find_examples(features, options.explain, predictions, context);
        if (options.reject) reject(batch, features, *options.reject, predictions);
        sink(batch, predictions);
    };
    parts_.featurizer.stream(reader, options.meaning, answer, context);
}

void Predictor::explain(const DocumentBatch& batch, const Features& features,
                        std::span<Prediction> predictions) const {
    const Matrix& vectors = (features.sparse ? features.sparse : features.dense)->host();
    parallel_ranges(predictions.size(), [&](std::size_t first, std::size_t last) {
        Explainer explainer(*linear_model(), parts_.featurizer, classes().size());
        for (std::size_t d = first; d < last; ++d) {
            predictions[d].words =
                explainer.explain(batch.texts.empty() ? "" : batch.texts[d], vectors.row(d),
                                  predictions[d].best.class_number);
            if (!features.sparse || !parts_.featurizer.fields()) continue;
            predictions[d].words = explainer.with_fields(std::move(predictions[d].words),
                                                         features.dense->host().row(d).values,
                                                         predictions[d].best.class_number);
        }
    });
}

void Predictor::find_examples(const Features& features, bool listed,
                              std::span<Prediction> predictions, Context& context) const {
    auto nearest = parts_.exemplars.nearest(features.dense->host(), context);
    for (std::size_t d = 0; d < predictions.size(); ++d) {
        if (nearest[d].empty()) continue;
        predictions[d].familiarity.nearness = nearest[d].front().similarity;
        if (listed) predictions[d].examples = std::move(nearest[d]);
    }
}

void Predictor::reject(const DocumentBatch& batch, const Features& features, double rate,
                       std::span<Prediction> predictions) const {
    const Rejector& rejector = parts_.rejector.value();
    for (std::size_t d = 0; d < predictions.size(); ++d) {
        const bool blank =
            parts_.featurizer.words() && (features.is_blank(d) || trim(batch.texts[d]).empty());
        predictions[d].rejected = blank || rejector.rejects(predictions[d].familiarity, rate);
    }
}

}  // namespace lexatlas
