#include "lexatlas/model.hpp"

#include "pipeline/library/call.hpp"
#include "pipeline/library/settings.hpp"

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

Explanation explanation_of(const Prediction& prediction) {
    Explanation explanation;
    for (const auto& [term, weight] : prediction.words)
        explanation.words.push_back({.word = term, .weight = weight});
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
    const std::size_t count = all.texts.size();
    const std::size_t weightless = std::ranges::count(all.weights, 0);
    if (weightless == 0 || weightless >= count || all.weights.size() != count ||
        all.labels.size() != count || !all.embeddings.values.empty())
        return std::nullopt;
    Documents rest;
    for (const Field& field : all.fields) rest.fields.push_back({.name = field.name});
    for (std::size_t d = 0; d < count; ++d) {
        if (all.weights[d] == 0) continue;
        rest.texts.push_back(all.texts[d]);
        rest.labels.push_back(all.labels[d]);
        rest.weights.push_back(all.weights[d]);
        for (std::size_t f = 0; f < all.fields.size(); ++f)
            rest.fields[f].values.push_back(all.fields[f].values.at(d));
    }
    return rest;
}

}  // namespace

struct Model::State {
    Predictor predictor;
};

Model Model::train(const Documents& documents, const ModelSettings& settings,
                   const RunSettings& run) {
    if (const auto rest = without_weightless_texts(documents)) return train(*rest, settings, run);
    const TrainOptions options = options_of(settings, documents);
    Model model;
    call(documents, run, [&](Input input, Context& context) {
        input.feature_fields = settings.feature_fields;
        model.state_ = std::make_shared<State>(
            State{lexatlas::train(std::move(input), options, context).predictor});
    });
    return model;
}

Model Model::load(const Path& path) {
    Model model;
    model.state_ = std::make_shared<State>(
        State{Predictor::load(ModelReader(path, ModelReader::Holding::copied))});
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
