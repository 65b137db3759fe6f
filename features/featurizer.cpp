#include "features/featurizer.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/error.hpp"
#include "core/random.hpp"
#include "features/given_vectors.hpp"

namespace lexatlas {
namespace {

/// The dense block for each batch of a stream in turn.
class MeaningStream {
public:
    MeaningStream(const Featurizer& featurizer, const MeaningOptions& given, Context& context)
        : meaning_(featurizer.meaning().value()),
          terms_(featurizer.words().value().term_options()),
          context_(context) {
        if (meaning_.has_encoder()) {
            encoder_ = meaning_.encoder(given.encoder, context.journal);
            return;
        }
        const Featurizer columns(meaning_.width() - 1);
        given_ = GivenVectors::read(given.vectors, &columns, context);
        meaning_.require_fits(*given_->rows, given_->name);
    }

    /// Null once the given vectors have run out.
    Rows next(const StringList& texts) {
        const std::size_t first = std::exchange(seen_, seen_ + texts.size());
        if (given_ && seen_ > given_->rows->shape().rows) return nullptr;
        if (given_)
            return rows_of(VectorSource(given_->rows, meaning_.width()),
                           sequence(texts.size(), first));
        const StringList to_encode = texts_to_encode(texts, terms_);
        return rows_of(VectorSource(encoder_, to_encode, context_), sequence(texts.size()));
    }

    void finish() const {
        if (given_) given_->require_one_each(seen_);
    }

private:
    [[nodiscard]] Rows rows_of(VectorSource source, std::span<const Index> documents) const {
        return host_rows(meaning_.apply(source.vectors_of(documents)));
    }

    const Meaning& meaning_;
    const TermOptions& terms_;
    Context& context_;
    std::shared_ptr<const Encoder> encoder_;
    std::optional<GivenVectors> given_;
    std::size_t seen_ = 0;
};

bool uses_index_zero(const Matrix& vectors) {
    for (std::size_t d = 0; d < vectors.rows(); ++d) {
        const SparseRow row = vectors.row(d);
        if (!row.empty() && row.columns[0] == 0 && row.values[0] != 0) return true;
    }
    return false;
}

}  // namespace

Featurizer::Featurizer(const Matrix& vectors, ScaleKind scale)
    : columns_(std::max<std::size_t>(vectors.width(), 1) - 1),
      scaling_(vectors, scale),
      counts_from_one_(2 * vectors.nonzeros() >= vectors.rows() * columns_ &&
                       !uses_index_zero(vectors)) {}

Featurizer::Featurizer(Featurizer texts, FeatureFields fields)
    : words_(std::move(texts.words_)),
      meaning_(std::move(texts.meaning_)),
      fields_(std::move(fields)),
      columns_(words_ ? 0 : fields_->width()) {}

Featurizer Featurizer::load(const ModelReader& file) {
    Featurizer featurizer;
    if (file.settings().find("features"))
        featurizer = Featurizer(Vectorizer::load(file), Meaning::load(file));
    if (auto fields = FeatureFields::load(file)) return {std::move(featurizer), std::move(*fields)};
    if (featurizer.words_) return featurizer;
    featurizer.columns_ = file.settings()["columns"].count();
    featurizer.scaling_ = Scaling::load(file);
    featurizer.counts_from_one_ = file.settings().find("counts_from_one") != nullptr;
    return featurizer;
}

Featurizer Featurizer::load_for_text(const ModelReader& file) {
    if (file.settings().find("features")) return load(file);
    throw Error(file.path().string() +
                ": was trained on numbers, and has no vocabulary; name a model of text");
}

void Featurizer::save(ModelWriter& file) const {
    if (words_) words_->save(file);
    if (meaning_) meaning_->save(file);
    if (fields_) fields_->save(file);
    file.set("columns", columns_);
    if (counts_from_one_) file.set("counts_from_one", true);
    scaling_.save(file);
}

Input Featurizer::with_fields(Input input) const {
    if (fields_) input.feature_fields = fields_->names();
    if (fields_ && !words_) input.text_use = TextUse::ignored;
    return input;
}

void Featurizer::check(const Reader& reader) const {
    if (words_) require_text(reader);
    if (!takes_vectors()) return;
    if (!reader.holds_vectors()) {
        throw Error(
            reader.name() +
            ": holds no vectors, which the model was made from; give it LIBSVM data, .npy or .npz");
    }
    if (reader.columns().value_or(columns_) != columns_) {
        throw Error(fmt::format(
            "{}: has {}, but the model was made from {}; give it vectors like those{}",
            reader.name(), counted(reader.columns().value_or(0), "column"), columns_,
            reader.columns() == columns_ + 1 && !counts_from_one_
                ? " (if its LIBSVM data was zero-based, save that with zero_based=False)"
                : ""));
    }
}

void Featurizer::check(const MeaningOptions& given) const {
    if (!meaning_ && given.wanted()) {
        const char* encoding = given.encode ? "--meaning" : "--encoder";
        throw UsageError(fmt::format("{}: this model was made without it; leave the option out",
                                     given.has_vectors() ? "--vectors" : encoding));
    }
    if (!meaning_) return;
    if (meaning_->has_encoder() && given.has_vectors())
        throw UsageError("--vectors: this model has an encoder; leave the option out");
    if (!meaning_->has_encoder() && (given.encodes() || !given.has_vectors())) {
        throw UsageError(
            "this model was made with --vectors; give these documents' vectors in the same way");
    }
}

Matrix Featurizer::apply(DocumentBatch& batch) const {
    if (words_) return words_->transform(batch.texts);
    Matrix given = std::exchange(batch.vectors, {});
    if (counts_from_one_ && given.width() <= columns_ && uses_index_zero(given)) {
        throw Error(
            "the vectors are zero-based, but the model's features count from 1; save them with "
            "zero_based=False");
    }
    return scaling_.kind() == ScaleKind::none ? std::move(given) : scaling_.apply(given);
}

Rows Featurizer::apply(const Rows& vectors) const {
    return scaling_.kind() == ScaleKind::none ? vectors
                                              : host_rows(scaling_.apply(vectors->host()));
}

void Featurizer::stream(Reader& reader, const MeaningOptions& given, const Sink& sink,
                        Context& context) const {
    constexpr std::size_t batch_size = std::size_t{1} << 22;  // In rows and entries together.
    check(reader);
    check(given);
    std::optional<MeaningStream> meaning;
    if (meaning_) meaning.emplace(*this, given, context);
    DocumentBatch large;
    std::vector<Matrix> parts;
    std::size_t size = 0;
    std::optional<std::string> misfit;
    const auto flush = [&] {
        Features features = Features::of(host_rows(stack(std::exchange(parts, {}))));
        const DocumentBatch batch = std::exchange(large, {});
        size = 0;
        if (batch.records.size() == 0) return;
        if (meaning) features.dense = meaning->next(batch.texts);
        if (meaning && !features.dense) return;
        if (fields_) {
            const Records& records = batch.records;
            if (!words_) features = {};
            append_columns(fields_->apply(records.cells), features);
            if (!misfit) misfit = fields_->first_misfit(records.cells, records.ids);
        }
        sink(batch, features);
    };
    reader.stream([&](DocumentBatch batch) {
        batch.vectors = apply(batch);
        return [&, batch = std::move(batch)]() mutable {
            size += batch.vectors.rows() + batch.vectors.nonzeros() + batch.texts.bytes.size() / 8;
            if (fields_) size += batch.records.size() * fields_->width();
            large.records.append(batch.records);
            large.texts.append(batch.texts);
            parts.push_back(std::move(batch.vectors));
            if (batch.paused || size >= batch_size) flush();
        };
    });
    flush();
    if (misfit) context.journal.warn(*misfit);
    if (meaning) meaning->finish();
}

void append_columns(DenseMatrix columns, Features& features) {
    if (features.dense) {
        const Matrix& first = features.dense->host();
        DenseMatrix both = dense_copy(first, first.width() + columns.width);
        for (std::size_t r = 0; r < both.rows(); ++r)
            std::ranges::copy(columns.row(r), &both.row(r)[first.width()]);
        columns = std::move(both);
    }
    features.dense = host_rows(std::move(columns));
}

void require_text(const Reader& reader) {
    if (reader.has_text()) return;
    if (!reader.holds_vectors())
        throw Error(reader.name() + ": text is needed here; choose its field with --text-field");
    throw Error(fmt::format(
        "{}: holds vectors, but text is needed here; if it is text, give --format lines",
        reader.name()));
}

}  // namespace lexatlas
