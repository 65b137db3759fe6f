#include "apps/serve/models/loaded_model.hpp"

#include <fmt/format.h>

#include "pipeline/map_files/placement_rows.hpp"
#include "pipeline/result_rows.hpp"

namespace lexatlas::serve {
namespace {

/// Notes would come with every batch, and so may a warning. Only one a minute is passed on.
Journal::Listener rare_warnings(const Path& path, Journal& journal) {
    return [&journal, path, quiet_until = 0.0](std::string_view line) mutable {
        constexpr std::string_view mark = "warning: ";
        if (!line.starts_with(mark) || journal.now() < quiet_until) return;
        quiet_until = journal.now() + 60;
        journal.warn(fmt::format("{}: {}", path.string(), line.substr(mark.size())));
    };
}

PredictOptions predict_options(const Wishes& wishes) {
    return {.top = wishes.top, .explain = wishes.explain, .reject = wishes.reject};
}

std::shared_ptr<const HeldDocuments> all_documents(std::span<const Question* const> questions,
                                                   const Featurizer& featurizer) {
    const auto all = std::make_shared<HeldDocuments>();
    if (const auto& fields = featurizer.fields()) all->field_names = fields->names();
    std::vector<Matrix> vectors;
    for (const Question* question : questions) {
        const DocumentBatch& some = question->documents;
        all->records.append(some.records);
        all->texts.append(some.texts);
        if (some.vectors.rows() > 0) vectors.push_back(some.vectors);
    }
    if (!vectors.empty()) all->vectors = stack(std::move(vectors));
    return all;
}

}  // namespace

LoadedModel::LoadedModel(const Path& path, const ServiceOptions& options, Journal& journal)
    : context_(options.compute, rare_warnings(path, journal)), wishes_(options.wishes) {
    const ModelReader file(path, ModelReader::Holding::copied);
    if (file.kind() == TopicMap::kind) {
        map_ = TopicMap::load(file);
        wishes_ = {.level = wishes_.level};
    } else {
        predictor_ = Predictor::load(file);
        wishes_.level.reset();
    }
    light_ = !featurizer().meaning() && (map_ || file.kind() == LinearModel::file_kind);
    try {
        check(wishes_, 1);
        if (const auto& meaning = featurizer().meaning(); meaning && meaning->has_encoder())
            static_cast<void>(meaning->encoder(options.encoder, journal));
        warm_up();
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", path.string(), error.what()));
    }
}

void LoadedModel::warm_up() {
    const auto& meaning = featurizer().meaning();
    if (!featurizer().words() || (meaning && !meaning->has_encoder())) return;
    Json::Object record{{"text", "a first text"}};
    if (const auto& fields = featurizer().fields()) {
        for (const std::string& name : fields->names()) record.emplace_back(name, Json());
    }
    const Question question = read(Json::Object{{"records", Json::Array(1, record)}});
    answer(std::array{&question});
}

const Featurizer& LoadedModel::featurizer() const {
    return map_ ? map_->featurizer() : predictor_.value().featurizer();
}

Json LoadedModel::describe() const {
    return map_ ? map_->describe() : predictor_.value().describe();
}

void LoadedModel::check(const Wishes& wishes, std::size_t documents) const {
    if (map_) {
        if (wishes != Wishes{.level = wishes.level})
            throw Error(R"(of the options, a map takes only "level")");
        static_cast<void>(map_->naming().level_of(wishes.level));
        return;
    }
    if (wishes.level) throw Error(R"("level" is for maps)");
    const std::size_t classes = predictor_.value().classes().size();
    if (wishes.min_score && classes == 0)
        throw Error("--min-score is for classifiers, and this model gives values");
    predictor_.value().check(predict_options(wishes));
    constexpr std::size_t most_scores = 1'000'000;
    if (documents * std::min(wishes.top, classes) > most_scores)
        throw Refusal(413,
                      R"(the answer would have over a million scores; send fewer, or lower "top")");
}

Question LoadedModel::read(const Json& members) const {
    Question question = read_question(members, featurizer(), wishes_);
    check(question.wishes, question.size());
    return question;
}

MeaningOptions LoadedModel::meaning_for(const Matrix& vectors) const {
    if (!featurizer().meaning() || vectors.rows() == 0) return {};
    const auto given = std::make_shared<HeldDocuments>();
    given->vectors = vectors;
    return {.vectors = {.held = given}};
}

LoadedModel::Append LoadedModel::predict(const std::shared_ptr<const HeldDocuments>& documents,
                                         const Wishes& wishes) {
    PredictOptions options = predict_options(wishes);
    options.meaning = meaning_for(documents->vectors);
    std::vector<Prediction> predictions;
    const auto collect = [&](const DocumentBatch&, std::span<const Prediction> some) {
        predictions.insert(predictions.end(), some.begin(), some.end());
    };
    predictor_.value().predict({.held = documents}, options, collect, context_);
    return
        [writer = PredictionWriter(json_lines_, predictor_.value(), {}, options, wishes.min_score),
         predictions = std::move(predictions), documents](std::size_t d, std::string& text) {
            writer.append_json(documents->records, predictions.at(d), d, text);
        };
}

LoadedModel::Append LoadedModel::place(const std::shared_ptr<const HeldDocuments>& documents,
                                       const Wishes& wishes) {
    const TopicMap& map = map_.value();
    return [format = PlacementFormat(map, {.level = wishes.level}),
            placements = map.placements_of(documents, held_name,
                                           meaning_for(documents->vectors).vectors, context_),
            documents](std::size_t d, std::string& text) {
        format.append_json(documents->records.ids[d], placements.at(d), text);
        end_json(documents->records, d, {}, text);
    };
}

std::vector<std::string> LoadedModel::answer(std::span<const Question* const> questions) {
    const std::shared_ptr<const HeldDocuments> documents = all_documents(questions, featurizer());
    const Wishes& wishes = questions.front()->wishes;
    Append append;
    if (documents->records.size() > 0)
        append = map_ ? place(documents, wishes) : predict(documents, wishes);
    std::vector<std::string> bodies;
    for (std::size_t d = 0; const Question* question : questions) {
        std::string& body = bodies.emplace_back(R"({"results":[)");
        for (const std::size_t last = d + question->size(); d < last; ++d) {
            append(d, body);
            body.back() = ',';
        }
        if (body.ends_with(',')) body.pop_back();
        body += "]}\n";
    }
    return bodies;
}

}  // namespace lexatlas::serve
