#include "features/encoder/encoder.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "features/encoder/digest.hpp"
#include "features/encoder/model_files.hpp"
#include "tokenize/words/languages.hpp"
#include "tokenize/words/segmenter.hpp"

namespace lexatlas {
namespace {

constexpr double bytes_per_token = 4.2;

/// Each weight of the layers is multiplied once for each token.
Work encoding_work(double tokens, double weights) {
    constexpr double seconds_per_product = 1.6e-11;
    return {.core_seconds = seconds_per_product * tokens * weights,
            .gpu_cores = 2000,
            .roles = {Role::encoding}};
}

EncoderModel load_and_record(ModelFiles files, EncoderRecord& record) {
    EncoderModel model =
        load_encoder_model(files.name(), [&](const std::string& file) { return files.find(file); });
    const Transformer& shape = *model.transformer;
    record = {.name = files.name(), .revision = files.revision()};
    in_parallel({[&] { record.weights = sha256_of(FileBytes(model.weights_file).view()); },
                 [&] {
                     record.reading = sha256_of(fmt::format(
                         "{} {} {} {} {}", sha256_of(FileBytes(model.tokenizer_file).view()),
                         shape.window, shape.heads, shape.pooling == Pooling::mean,
                         model.lower_case));
                 }});
    files.verify(model.weights_file, record.weights);
    return model;
}

}  // namespace

EncoderRecord EncoderRecord::from_json(const Json& json) {
    return {.name = json["name"].text(),
            .revision = json["revision"].text(),
            .weights = json["weights_sha256"].text(),
            .reading = json["reading_sha256"].text(),
            .prefix = json["prefix"].text()};
}

Json EncoderRecord::to_json() const {
    return Json::Object{{"name", name},
                        {"revision", revision},
                        {"weights_sha256", weights},
                        {"reading_sha256", reading},
                        {"prefix", prefix}};
}

Encoder::Encoder(const std::string& name, const std::string& revision,
                 const std::optional<std::string>& prefix, Journal& journal)
    : model_(load_and_record(ModelFiles(name, revision, journal), record_)) {
    record_.prefix = prefix.value_or(model_.prefix);
    opening_.assign(model_.tokenizer.opening().begin(), model_.tokenizer.opening().end());
    model_.tokenizer.append_ids(record_.prefix, opening_);
    if (2 * (opening_.size() + model_.tokenizer.closing().size()) > transformer()->window) {
        throw UsageError(
            fmt::format("the prefix fills over half of the {} that {} reads; shorten it",
                        counted(transformer()->window, "token"), record_.name));
    }
}

Encoder::Encoder(const std::string& name, const std::optional<std::string>& prefix,
                 Journal& journal)
    : Encoder(name, "", prefix, journal) {}

Encoder::Encoder(const EncoderRecord& wanted, const std::string& place, Journal& journal)
    : Encoder(place.empty() ? wanted.name : place, place.empty() ? wanted.revision : "",
              wanted.prefix, journal) {
    if (record_.weights == wanted.weights && record_.reading == wanted.reading) return;
    throw Error(fmt::format(
        "{}: is not the encoder that the model was made with, since its {} differ from those that "
        "{} had then; name a true copy with --encoder, or make the model again",
        record_.name, record_.weights != wanted.weights ? "weights" : "tokenizer or settings",
        printable(wanted.name, 200)));
}

std::vector<Index> Encoder::ids_of(std::string_view text) const {
    std::vector<Index> ids(model_.tokenizer.opening().begin(), model_.tokenizer.opening().end());
    model_.tokenizer.append_ids(text, ids);
    std::ranges::copy(model_.tokenizer.closing(), std::back_inserter(ids));
    return ids;
}

void Encoder::append_windows(std::string_view text, std::vector<Index>& ids, CutTexts& cut) const {
    const std::span<const Index> closing = model_.tokenizer.closing();
    const std::size_t room = transformer()->window - opening_.size() - closing.size();
    ids.clear();
    model_.tokenizer.append_ids(model_.lower_case ? lower_case(text) : text, ids,
                                most_windows * room);
    // Windows of equal length, since a last one of a few tokens would mean nothing.
    const std::size_t count = std::max<std::size_t>(divide_up(ids.size(), room), 1);
    std::vector<Index>& all = cut.windows.ids;
    for (std::size_t w = 0; w < count; ++w) {
        all.insert(all.end(), opening_.begin(), opening_.end());
        all.insert(all.end(), ids.data() + ids.size() * w / count,
                   ids.data() + ids.size() * (w + 1) / count);
        all.insert(all.end(), closing.begin(), closing.end());
        if (all.size() > cut.windows.offsets.back()) cut.windows.end_window();
    }
    cut.firsts.push_back(cut.windows.size());
}

CutTexts Encoder::cut(std::span<const std::string_view> texts) const {
    constexpr std::size_t band = 64;
    std::vector<CutTexts> parts(divide_up(texts.size(), band));
    parallel_for(parts.size(), [&](std::size_t p) {
        std::vector<Index> ids;
        for (std::size_t t = p * band; t < std::min((p + 1) * band, texts.size()); ++t)
            append_windows(texts[t], ids, parts[p]);
    });
    CutTexts all;
    for (const auto& [windows, firsts] : parts) {
        for (const Index first : std::span(firsts).subspan(1))
            all.firsts.push_back(all.windows.size() + first);
        for (const Index end : std::span(windows.offsets).subspan(1))
            all.windows.offsets.push_back(all.windows.ids.size() + end);
        all.windows.ids.insert(all.windows.ids.end(), windows.ids.begin(), windows.ids.end());
    }
    return all;
}

Work Encoder::work(const StringList& texts) const {
    const Transformer& shape = *transformer();
    double tokens = 0;
    for (std::size_t t = 0; t < texts.size(); ++t) {
        tokens += std::min(2 + static_cast<double>(texts[t].size()) / bytes_per_token,
                           static_cast<double>(most_windows * shape.window));
    }
    return encoding_work(tokens, static_cast<double>(shape.layers.size() * shape.width *
                                                     (4 * shape.width + 2 * shape.inner_width)));
}

std::string default_encoder(const StringList& texts) {
    return is_english(texts) ? "sentence-transformers/all-MiniLM-L6-v2"
                             : "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
}

Work encoding_forecast(double bytes) {
    constexpr double usual_weights = 1e7;
    return encoding_work(bytes / bytes_per_token, usual_weights);
}

}  // namespace lexatlas
