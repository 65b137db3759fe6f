#include "lexatlas/model.hpp"

#include <fmt/format.h>

#include "pipeline/evaluation.hpp"
#include "pipeline/library/call.hpp"
#include "pipeline/library/evaluation.hpp"
#include "pipeline/library/settings.hpp"
#include "views/search_views.hpp"

namespace lexatlas {
namespace {

void append(const Prediction& prediction, const Predictor& predictor, Answers& answers) {
    const std::size_t classes = predictor.classes().size();
    if (classes == 0) {
        answers.scores.push_back(prediction.best.score);
        return;
    }
    std::vector<Index>& chosen = answers.classes.emplace_back();
    for (const ScoredClass& label : prediction.labels) chosen.push_back(label.class_number);
    if (!predictor.multi_label()) chosen.push_back(prediction.best.class_number);
    const std::size_t first = answers.scores.size();
    answers.scores.resize(first + classes);
    for (const auto& [number, score] : prediction.top) answers.scores[first + number] = score;
}

CheckedAnswers answers_of(const Predictor& predictor, const Documents& documents,
                          std::optional<double> reject, const RunSettings& run) {
    const std::size_t classes = predictor.classes().size();
    CheckedAnswers checked;
    const auto collect = [&](const DocumentBatch&, std::span<const Prediction> predictions) {
        for (const Prediction& prediction : predictions) {
            append(prediction, predictor, checked.answers);
            checked.rejected.push_back(prediction.rejected);
        }
    };
    call(documents, run, [&](const Input& input, Context& context) {
        predictor.predict(input,
                          {.top = classes, .meaning = options_of(run, documents), .reject = reject},
                          collect, context);
    });
    return checked;
}

std::vector<Explanation::Word> words_of(const std::vector<Evidence>& evidence) {
    std::vector<Explanation::Word> words;
    words.reserve(evidence.size());
    for (const auto& [term, weight] : evidence) words.push_back({.word = term, .weight = weight});
    return words;
}

Explanation explanation_of(const Prediction& prediction) {
    Explanation explanation{.words = words_of(prediction.words)};
    for (const Exemplar& example : prediction.examples) {
        explanation.examples.push_back({.id = std::string(example.id),
                                        .label = std::string(example.label),
                                        .text = std::string(example.text),
                                        .similarity = example.similarity,
                                        .guessed = example.guessed});
    }
    return explanation;
}

/// Not even the terms of a text that weighs 0 are to be counted.
std::optional<Documents> without_weightless_texts(const Documents& all) {
    const std::size_t count = all.text_count();
    const std::size_t weightless = std::ranges::count(all.weights, 0);
    if (weightless == 0 || weightless >= count || all.weights.size() != count ||
        all.labels.size() != count || !all.embeddings.values.empty())
        return std::nullopt;
    Documents rest;
    for (const Field& field : all.fields) rest.fields.push_back({.name = field.name});
    for (std::size_t d = 0; d < count; ++d) {
        if (all.weights[d] == 0) continue;
        rest.text_views.push_back(all.text(d));
        rest.labels.push_back(all.labels[d]);
        rest.weights.push_back(all.weights[d]);
        for (std::size_t f = 0; f < all.fields.size(); ++f)
            rest.fields[f].values.push_back(all.fields[f].values.at(d));
    }
    return rest;
}

TrainingReport report_of(const Training& training) {
    TrainingReport report{.summary = training.summary};
    for (const DoubtedLabel& doubted : training.suspects) {
        report.suspects.push_back({.document = doubted.document,
                                   .id = doubted.id,
                                   .label = doubted.label,
                                   .label_score = doubted.label_score,
                                   .suggested = doubted.suggested,
                                   .suggested_score = doubted.suggested_score,
                                   .text = doubted.text});
    }
    if (training.search) {
        report.search = training.search->to_json().dump();
        report.search_picture = search_heat_map(*training.search);
    }
    return report;
}

/// From places among the documents that weigh something, to places among all.
void renumber(std::span<SuspectLabel> suspects, std::span<const double> weights) {
    std::vector<std::size_t> places;
    for (std::size_t d = 0; d < weights.size(); ++d) {
        if (weights[d] != 0) places.push_back(d);
    }
    for (SuspectLabel& suspect : suspects) {
        suspect.document = places[suspect.document];
        suspect.id = std::to_string(suspect.document + 1);
    }
}

double share_of(std::string_view name, double value) {
    if (value > 0 && value <= 1) return value;
    throw UsageError(fmt::format("{}: {} is not above 0 and at most 1", name, value));
}

}  // namespace

struct Model::State {
    Predictor predictor;
    TrainingReport report{};
};

Model Model::train(const Documents& documents, const ModelSettings& settings,
                   const RunSettings& run) {
    const std::optional<Documents> rest = without_weightless_texts(documents);
    const Documents& examples = rest ? *rest : documents;
    const TrainOptions options = options_of(settings, examples);
    Model model;
    call(examples, run, [&](Input input, Context& context) {
        input.feature_fields = settings.feature_fields;
        Training training = lexatlas::train(std::move(input), options, context);
        TrainingReport report = report_of(training);
        if (rest) renumber(report.suspects, documents.weights);
        model.state_ = std::make_shared<State>(
            State{.predictor = std::move(training.predictor), .report = std::move(report)});
    });
    return model;
}

Model Model::load(const Path& path) {
    Model model;
    model.state_ = std::make_shared<State>(
        State{.predictor = Predictor::load(ModelReader(path, ModelReader::Holding::copied))});
    return model;
}

void Model::save(const Path& path) const {
    OutputFile file(path);
    state_->predictor.save(file);
    file.commit();
}

Answers Model::predict(const Documents& documents, const RunSettings& run) const {
    return answers_of(state_->predictor, documents, std::nullopt, run).answers;
}

CheckedAnswers Model::predict_or_reject(const Documents& documents, double rate,
                                        const RunSettings& run) const {
    return answers_of(state_->predictor, documents, rate, run);
}

std::vector<Explanation> Model::explain(const Documents& documents, const RunSettings& run) const {
    std::vector<Explanation> all;
    const auto collect = [&](const DocumentBatch&, std::span<const Prediction> predictions) {
        std::ranges::transform(predictions, std::back_inserter(all), explanation_of);
    };
    call(documents, run, [&](const Input& input, Context& context) {
        state_->predictor.predict(input, {.explain = true, .meaning = options_of(run, documents)},
                                  collect, context);
    });
    return all;
}

EvaluationReport Model::evaluate(const Documents& documents, const EvaluationSettings& settings,
                                 const RunSettings& run) const {
    for (const double precision : settings.precisions) share_of("precision", precision);
    const auto state = std::make_shared<EvaluationReport::State>();
    call(documents, run, [&](const Input& input, Context& context) {
        state->evaluation = lexatlas::evaluate(
            state_->predictor, input,
            {.meaning = options_of(run, documents), .reject = settings.reject}, context);
    });
    state->evaluation.wanted_precisions = settings.precisions;
    EvaluationReport report;
    report.state_ = state;
    return report;
}

std::vector<std::vector<Explanation::Word>> Model::strongest_terms(std::size_t count) const {
    std::vector<std::vector<Explanation::Word>> classes;
    std::ranges::transform(state_->predictor.strongest_terms(count), std::back_inserter(classes),
                           words_of);
    return classes;
}

TrainingReport Model::report() const {
    return state_->report;
}

std::vector<std::string> Model::classes() const {
    return state_->predictor.classes().items();
}

std::vector<std::string> Model::feature_fields() const {
    return state_->predictor.featurizer().with_fields({}).feature_fields;
}

bool Model::is_calibrated() const {
    return state_->predictor.calibrated();
}

bool Model::is_multi_label() const {
    return state_->predictor.multi_label();
}

std::string Model::describe() const {
    return state_->predictor.describe().dump();
}

}  // namespace lexatlas
