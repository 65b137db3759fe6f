#pragma once

#include <functional>
#include <optional>

#include "corpora/reader.hpp"
#include "features/columns/feature_fields.hpp"
#include "features/columns/scaling.hpp"
#include "features/encoder/meaning.hpp"
#include "features/tfidf/vectorizer.hpp"

namespace lexatlas {

/// Turns documents into the features that a model or a map was made from: texts by their terms
/// and perhaps their meaning, a table's fields by their numbers and categories, and given vectors
/// by a scaling. Every kind of model file saves, loads and applies it here.
class Featurizer {
public:
    /// Gets documents with their records and texts, and their features.
    using Sink = std::function<void(const DocumentBatch&, const Features&)>;

    Featurizer() = default;
    explicit Featurizer(Vectorizer words, std::optional<Meaning> meaning = {})
        : words_(std::move(words)), meaning_(std::move(meaning)) {}
    /// Alone, or beside what a featurizer of texts has.
    Featurizer(Featurizer texts, FeatureFields fields);
    /// For vectors of so many columns, as they are.
    explicit Featurizer(std::size_t columns) : columns_(columns) {}
    /// Fitted to given vectors.
    Featurizer(const Matrix& vectors, ScaleKind scale);

    static Featurizer load(const ModelReader& file);
    /// For a model that must have been made from texts.
    static Featurizer load_for_text(const ModelReader& file);
    void save(ModelWriter& file) const;

    /// Empty where the input is vectors or fields alone,
    [[nodiscard]] const std::optional<Vectorizer>& words() const { return words_; }
    /// which then have so many columns.
    [[nodiscard]] std::size_t columns() const { return columns_; }
    [[nodiscard]] const Scaling& scaling() const { return scaling_; }
    /// What stands beside the words, if anything.
    [[nodiscard]] const std::optional<Meaning>& meaning() const { return meaning_; }
    /// Their columns are the last of the dense block.
    [[nodiscard]] const std::optional<FeatureFields>& fields() const { return fields_; }
    [[nodiscard]] bool takes_vectors() const { return !words_ && !fields_; }
    /// Multiplies each term's weight by a factor.
    void reweigh(std::span<const float> factors) { words_.value().reweigh(factors); }

    /// `input`, asking for the fields that this was fitted to.
    [[nodiscard]] Input with_fields(Input input) const;
    /// Throws unless the input is of the kind that this was fitted to.
    void check(const Reader& reader) const;
    /// Throws unless the options are those that its meaning needs, if it has any.
    void check(const MeaningOptions& given) const;
    /// The terms of a batch, or its vectors, which it takes. Any number of threads may call it.
    [[nodiscard]] Matrix apply(DocumentBatch& batch) const;
    /// Of given vectors that have been read already.
    [[nodiscard]] Rows apply(const Rows& vectors) const;
    /// Streams an input through `apply` on all threads, and hands `sink` the results in order, in
    /// batches large enough to keep a GPU busy. A batch ends early where a pipe pauses. `given` may
    /// say where the encoder is now, or have the vectors that stand in for one.
    void stream(Reader& reader, const MeaningOptions& given, const Sink& sink,
                Context& context) const;

private:
    std::optional<Vectorizer> words_;
    std::optional<Meaning> meaning_;
    std::optional<FeatureFields> fields_;
    std::size_t columns_ = 0;
    Scaling scaling_;
    bool counts_from_one_ = false;  ///< Known for certain, so that an index 0 is a mistake.
};

/// Puts more columns at the end of the dense block.
void append_columns(DenseMatrix columns, Features& features);

/// Throws if the input has no text.
void require_text(const Reader& reader);

}  // namespace lexatlas
