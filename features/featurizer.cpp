#include "features/featurizer.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/error.hpp"

namespace lexatlas {

Featurizer::Featurizer(const Matrix& vectors, ScaleKind scale)
    : columns_(std::max<std::size_t>(vectors.width(), 1) - 1), scaling_(vectors, scale) {}

Featurizer Featurizer::load(const ModelReader& file) {
    if (file.settings().find("features")) return Featurizer(Vectorizer::load(file));
    Featurizer featurizer;
    featurizer.columns_ = file.settings()["columns"].count();
    featurizer.scaling_ = Scaling::load(file);
    return featurizer;
}

Featurizer Featurizer::load_for_text(const ModelReader& file) {
    if (file.settings().find("features")) return load(file);
    throw Error(file.path().string() +
                ": was trained on vectors, and has no vocabulary; name a model of text");
}

void Featurizer::save(ModelWriter& file) const {
    if (words_) words_->save(file);
    file.set("columns", columns_);
    scaling_.save(file);
}

void Featurizer::check(const Reader& reader) const {
    if (words_) {
        require_text(reader);
    } else if (!reader.holds_vectors()) {
        throw Error(
            reader.name() +
            ": holds no vectors, which the model was made from; give it LIBSVM data, .npy or .npz");
    } else if (reader.columns().value_or(columns_) != columns_) {
        throw Error(
            fmt::format("{}: has {}, but the model was made from {}; give it vectors like those",
                        reader.name(), counted(reader.columns().value_or(0), "column"), columns_));
    }
}

Matrix Featurizer::apply(DocumentBatch& batch) const {
    if (words_) return words_->transform(batch.texts);
    Matrix given = std::exchange(batch.vectors, {});
    return scaling_.kind() == ScaleKind::none ? std::move(given) : scaling_.apply(given);
}

Rows Featurizer::apply(const Rows& vectors) const {
    return scaling_.kind() == ScaleKind::none ? vectors
                                              : host_rows(scaling_.apply(vectors->host()));
}

void Featurizer::stream(Reader& reader, const Sink& sink) const {
    constexpr std::size_t batch_size = std::size_t{1} << 22;  // In rows and entries together.
    check(reader);
    DocumentBatch large;
    std::vector<Matrix> parts;
    std::size_t size = 0;
    const auto flush = [&] {
        const Rows rows = host_rows(stack(std::exchange(parts, {})));
        if (large.records.size() > 0) sink(std::exchange(large, {}), Features::of(rows));
        size = 0;
    };
    reader.stream([&](DocumentBatch batch) {
        batch.vectors = apply(batch);
        return [&, batch = std::move(batch)]() mutable {
            size += batch.vectors.rows() + batch.vectors.nonzeros() + batch.texts.bytes.size() / 8;
            large.records.append(batch.records);
            large.texts.append(batch.texts);
            parts.push_back(std::move(batch.vectors));
            if (batch.paused || size >= batch_size) flush();
        };
    });
    flush();
}

void require_text(const Reader& reader) {
    if (!reader.holds_vectors()) return;
    throw Error(fmt::format(
        "{}: holds vectors, but text is needed here; if it is text, give --format lines",
        reader.name()));
}

}  // namespace lexatlas
