#include "lexatlas/sentence_encoder.hpp"

#include "features/encoder/meaning.hpp"
#include "pipeline/embedding.hpp"
#include "pipeline/library/call.hpp"
#include "pipeline/library/settings.hpp"

namespace lexatlas {

struct SentenceEncoder::State {
    std::shared_ptr<const Encoder> encoder;
};

SentenceEncoder SentenceEncoder::open(const std::string& name, const RunSettings& run) {
    return choose({.texts = {""}}, {.encoder = name}, run);
}

SentenceEncoder SentenceEncoder::choose(const Documents& documents, const MeaningSettings& settings,
                                        const RunSettings& run) {
    SentenceEncoder chosen;
    call(documents, run, [&](const Input& input, Context& context) {
        const Texts sample =
            settings.encoder.empty() ? read_texts_to_encode(input, context) : Texts();
        chosen.state_ = std::make_shared<State>(
            State{choose_encoder(options_of(settings, {}), sample.texts, context.journal)});
    });
    return chosen;
}

std::vector<float> SentenceEncoder::encode(const Documents& documents,
                                           const RunSettings& run) const {
    std::vector<float> all;
    const auto collect = [&](const DenseMatrix& rows) {
        all.insert(all.end(), rows.values.begin(), rows.values.end());
    };
    call(documents, run, [&](const Input& input, Context& context) {
        const StringList texts = read_texts_to_encode(input, context).texts;
        all.reserve(texts.size() * width());
        embed(state_->encoder, texts, collect, context);
    });
    return all;
}

std::string SentenceEncoder::name() const {
    return state_->encoder->record().name;
}

std::size_t SentenceEncoder::width() const {
    return state_->encoder->width();
}

}  // namespace lexatlas
