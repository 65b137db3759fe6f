#include "lexatlas/tfidf.hpp"

#include "features/collection.hpp"
#include "pipeline/library/call.hpp"
#include "pipeline/library/settings.hpp"
#include "pipeline/library/vectors.hpp"

namespace lexatlas {

struct Tfidf::State {
    Featurizer featurizer;
};

std::pair<Tfidf, Vectors> Tfidf::fit(const Documents& documents, const TermSettings& settings,
                                     const RunSettings& run) {
    Tfidf tfidf;
    Vectors vectors;
    call(documents, run, [&](const Input& input, Context& context) {
        Reader reader(input, LabelUse::ignored, context.journal, context.seed);
        require_text(reader);
        Collection collection = read_collection(reader, options_of(settings), {}, context);
        vectors = vectors_of(collection.vectors->host().sparse());
        tfidf.state_ =
            std::make_shared<State>(State{Featurizer(std::move(collection.vectorizer).value())});
    });
    return {tfidf, std::move(vectors)};
}

Tfidf Tfidf::load(const Path& path) {
    Tfidf tfidf;
    tfidf.state_ = std::make_shared<State>(State{
        Featurizer(Featurizer::load_for_text(ModelReader(model_path(path))).words().value())});
    return tfidf;
}

void Tfidf::save(const Path& path) const {
    OutputFile file(path);
    ModelWriter writer{std::string(Vectorizer::kind)};
    state_->featurizer.save(writer);
    writer.write(file);
    file.commit();
}

Vectors Tfidf::transform(const Documents& documents, const RunSettings& run) const {
    Vectors vectors;
    call(documents, run, [&](const Input& input, Context& context) {
        Reader reader(input, LabelUse::ignored, context.journal, context.seed);
        vectors = vectors_of(read_collection(reader, state_->featurizer).vectors->host().sparse());
    });
    return vectors;
}

std::vector<std::string> Tfidf::terms() const {
    return state_->featurizer.words().value().terms().items();
}

std::vector<float> Tfidf::idf() const {
    const std::span<const float> weights = state_->featurizer.words().value().weighting().idf;
    return {weights.begin(), weights.end()};
}

}  // namespace lexatlas
