#include "features/given_vectors.hpp"

#include <fmt/format.h>

#include "features/collection.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t widest_embedding = 16'384;

}  // namespace

VectorSource open_vector_source(const MeaningOptions& options, const StringList& texts,
                                std::size_t documents, Context& context) {
    if (!options.has_vectors()) return {options, texts, context};
    const GivenVectors given = GivenVectors::read(options.vectors, nullptr, context);
    given.require_one_each(documents);
    if (const std::size_t columns = given.rows->shape().width - 1; columns > widest_embedding) {
        throw Error(fmt::format("{}: has {}, and --vectors takes up to {}; reduce them first",
                                given.name, counted(columns, "column"), widest_embedding));
    }
    return {given.rows, given.rows->shape().width};
}

GivenVectors GivenVectors::read(const Input& input, const Featurizer* featurizer,
                                Context& context) {
    Reader reader(input, LabelUse::ignored, context.journal, context.seed);
    if (!reader.holds_vectors())
        throw Error(reader.name() +
                    ": holds no vectors; --vectors takes .npy, .npz or LIBSVM data");
    return {.name = reader.name(),
            .rows = (featurizer ? read_collection(reader, *featurizer)
                                : read_collection(reader, {}, {}, context))
                        .vectors};
}

void GivenVectors::require_one_each(std::size_t documents) const {
    if (rows->shape().rows == documents) return;
    throw Error(fmt::format("{}: has {} for {}; --vectors needs one for each, in order", name,
                            counted(rows->shape().rows, "vector"), counted(documents, "document")));
}

// A few columns are measurements, and many that are mostly 0 are counts.
bool GivenVectors::are_embeddings() const {
    constexpr std::size_t narrowest = 16;
    const DeviceRows::Shape shape = rows->shape();
    return shape.dense && shape.width > narrowest && shape.width <= widest_embedding + 1;
}

std::pair<Meaning, Rows> fit_meaning(const MeaningOptions& options, const StringList& texts,
                                     std::size_t documents, Context& context) {
    VectorSource source = open_vector_source(options, texts, documents, context);
    DenseMatrix vectors = source.vectors_of(sequence(documents));
    const Meaning meaning(source, vectors);
    return {meaning, host_rows(meaning.apply(std::move(vectors)))};
}

std::optional<Meaning> add_meaning(const MeaningOptions& options, const StringList& texts,
                                   Features& documents, Context& context) {
    if (!options.wanted()) return std::nullopt;
    const auto [meaning, rows] = fit_meaning(options, texts, documents.rows(), context);
    documents.dense = rows;
    return meaning;
}

void check_meaning(const MeaningOptions& options, const Reader& reader) {
    if (options.encodes() && options.has_vectors())
        throw UsageError("--vectors stand in for an encoder; give them or --meaning, not both");
    if (options.prefix && !options.encodes())
        throw UsageError("--prefix is for an encoder; add --meaning");
    if (options.wanted()) require_text(reader);
}

}  // namespace lexatlas
