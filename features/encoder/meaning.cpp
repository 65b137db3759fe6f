#include "features/encoder/meaning.hpp"

#include <fmt/format.h>

#include "core/collectives.hpp"
#include "tokenize/clean/quotes.hpp"

namespace lexatlas {

std::shared_ptr<const Encoder> choose_encoder(const MeaningOptions& options,
                                              const StringList& texts, Journal& journal) {
    const std::string name = options.encoder.empty() ? default_encoder(texts) : options.encoder;
    if (options.encoder.empty()) journal.note("encoder: " + name);
    return std::make_shared<Encoder>(name, options.prefix, journal);
}

namespace {

/// All ranks must choose the same, so they look at a sample of all shares.
std::shared_ptr<const Encoder> agree_on_encoder(const MeaningOptions& options,
                                                const StringList& texts, TextsHeld held,
                                                Context& context) {
    if (held == TextsHeld::by_all || context.team.alone())
        return choose_encoder(options, texts, context.journal);
    constexpr std::size_t enough = 2000;
    const std::size_t step = 1 + sum_all(context.team, texts.size()) / enough;
    StringList own;
    for (std::size_t t = 0; t < texts.size(); t += step) own.push_back(texts[t]);
    StringList sample;
    for (const StringList& theirs : gather_all(context.team, std::move(own))) sample.append(theirs);
    return choose_encoder(options, sample, context.journal);
}

}  // namespace

VectorSource::VectorSource(const MeaningOptions& options, const StringList& texts, Context& context,
                           TextsHeld held)
    : VectorSource(agree_on_encoder(options, texts, held, context), texts, context, held) {}

VectorSource::VectorSource(std::shared_ptr<const Encoder> encoder, const StringList& texts,
                           Context& context, TextsHeld held)
    : texts_(&texts),
      encoder_(std::move(encoder)),
      encoding_(std::in_place, encoder_, texts, context, held) {}

DenseMatrix VectorSource::vectors_of(std::span<const Index> documents) {
    if (!encoding_) {
        DenseMatrix rows = dense_copy(select_rows(given_->host(), documents), width_);
        parallel_for(rows.rows(), [&](std::size_t r) { set_length_to_one(rows.row(r)); });
        return rows;
    }
    DenseMatrix rows = encoding_->vectors_of(documents);
    for (std::size_t r = 0; r < documents.size(); ++r) {
        if (trim((*texts_)[documents[r]]).empty()) std::ranges::fill(rows.row(r), 0.0F);
    }
    return rows;
}

struct Meaning::Opened {
    std::mutex mutex{};
    std::shared_ptr<const Encoder> encoder{};
};

Meaning::Meaning() : opened_(std::make_shared<Opened>()) {}

// The centre of a handful of texts is mostly their own subject, so it is drawn towards 0.
Meaning::Meaning(const VectorSource& source, const DenseMatrix& vectors) : Meaning() {
    constexpr std::size_t enough = 20'000;
    opened_->encoder = source.encoder();
    if (source.encoder()) record_ = source.encoder()->record();
    std::vector<double> sums(vectors.width);
    double count = 4;
    for (std::size_t r = 0; r < vectors.rows(); r += 1 + vectors.rows() / enough) {
        std::ranges::transform(sums, vectors.row(r), sums.begin(), std::plus{});
        count += is_zero(vectors.row(r)) ? 0 : 1;
    }
    for (const double sum : sums) centre_.push_back(static_cast<float>(sum / count));
}

std::optional<Meaning> Meaning::load(const ModelReader& file) {
    const Json* settings = file.settings().find("meaning");
    if (!settings) return std::nullopt;
    Meaning meaning;
    if (const Json& record = (*settings)["encoder"]; !record.is_null())
        meaning.record_ = EncoderRecord::from_json(record);
    meaning.centre_ = file.array<float>("meaning.centre");
    file.require(!meaning.centre_.empty(), "meaning");
    return meaning;
}

void Meaning::save(ModelWriter& file) const {
    file.needs_version(2);
    file.set("meaning", settings());
    file.add("meaning.centre", centre_);
}

Json Meaning::settings() const {
    // Given vectors number their columns from 1.
    return Json::Object{{"encoder", record_ ? record_->to_json() : Json()},
                        {"columns", width() - (record_ ? 0 : 1)}};
}

std::string Meaning::describe() const {
    return fmt::format("{} from {}", counted(settings()["columns"].count(), "column"),
                       record_ ? printable(record_->name, 200) : "--vectors");
}

std::shared_ptr<const Encoder> Meaning::encoder(const std::string& place, Journal& journal) const {
    {
        const std::scoped_lock lock(opened_->mutex);
        if (opened_->encoder) return opened_->encoder;
    }
    const EncoderRecord& record = record_.value();
    if (place.empty() && record.revision.empty() && !is_directory(Path(record.name))) {
        throw Error(fmt::format(
            "the model's encoder was in {}, which is not there; name its folder with --encoder",
            printable(record.name, 200)));
    }
    // Opening runs parallel loops, in which this thread may take up another that wants the lock.
    auto encoder = std::make_shared<const Encoder>(record, place, journal);
    if (encoder->width() != width()) throw Error("the model is damaged; make it again");
    const std::scoped_lock lock(opened_->mutex);
    return opened_->encoder = encoder;
}

void Meaning::require_fits(const DeviceRows& given, const std::string& source) const {
    if (given.shape().width <= width()) return;
    throw Error(
        fmt::format("{}: has feature {}, but the model's end at {}; give it vectors like "
                    "those that it was made from",
                    source, given.shape().width - 1, width() - 1));
}

DenseMatrix Meaning::apply(DenseMatrix vectors) const {
    parallel_for(vectors.rows(), [&](std::size_t r) {
        const std::span<float> row = vectors.row(r);
        if (is_zero(row)) return;
        std::ranges::transform(row, centre_, row.begin(), std::minus{});
        set_length_to_one(row);
    });
    return vectors;
}

StringList texts_to_encode(const StringList& texts, const TermOptions& options) {
    StringList kept;
    for (std::size_t d = 0; d < texts.size(); ++d) {
        kept.push_back(first_bytes(options.strip_quotes ? strip_quotes(texts[d]) : texts[d],
                                   Encoder::most_bytes));
    }
    return kept;
}

}  // namespace lexatlas
