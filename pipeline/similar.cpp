#include "pipeline/similar.hpp"

#include <fmt/format.h>

#include "features/given_vectors.hpp"
#include "features/neighbours/blend.hpp"
#include "features/neighbours/search.hpp"
#include "pipeline/result_rows.hpp"

namespace lexatlas {

SearchedCollection::SearchedCollection(const Input& input, const FeatureOptions& options,
                                       Context& context)
    : context_(context) {
    Reader reader(input, LabelUse::ignored, context.journal, context.seed);
    check_meaning(options.meaning, reader);
    name_ = reader.name();
    columns_ = reader.columns();
    collection_ = read_collection(reader, options, {}, context);
    if (reader.holds_vectors() || options.norm != Norm::l2)
        collection_.vectors = host_rows(unit_rows(collection_.vectors->host()));
    documents_ = Features::of(collection_.vectors);
    meaning_ = add_meaning(options.meaning, collection_.to_encode, documents_, context);
}

Features SearchedCollection::features_of(Reader& queries) const {
    if (!meaning_) {
        const Collection asked = collection_.vectorizer
                                     ? read_collection(queries, Featurizer(*collection_.vectorizer))
                                     : read_collection(queries, {}, {}, context_);
        return Features::of(host_rows(unit_rows(asked.vectors->host())));
    }
    if (!meaning_->has_encoder())
        throw UsageError(
            "--vectors has none for the query; name a document with --to-id, or use --meaning");
    std::vector<Matrix> words;
    std::vector<Matrix> vectors;
    const auto collect = [&](const DocumentBatch&, const Features& some) {
        words.push_back(some.sparse->host());
        vectors.push_back(some.dense->host());
    };
    Featurizer(collection_.vectorizer.value(), meaning_).stream(queries, {}, collect, context_);
    return {.sparse = host_rows(unit_rows(stack(std::move(words)))),
            .dense = host_rows(stack(std::move(vectors)))};
}

Neighbours SearchedCollection::like(const Input& queries, std::size_t top) const {
    Journal unreported;
    Reader reader(queries, LabelUse::ignored, unreported, context_.seed);
    if (reader.holds_vectors() == collection_.vectorizer.has_value()) {
        throw Error(name_ + (reader.holds_vectors()
                                 ? ": holds texts, which a vector cannot be compared with"
                                 : ": holds vectors, which a text cannot be compared with; name "
                                   "one of them with --to-id"));
    }
    if (columns_ && reader.holds_vectors() && reader.columns().value_or(*columns_) != *columns_) {
        throw Error(fmt::format("{}: has {}, so the queries must have as many", name_,
                                counted(*columns_, "column")));
    }
    return nearest(features_of(reader), top);
}

std::vector<Neighbour> SearchedCollection::like_document(std::string_view id,
                                                         std::size_t top) const {
    const StringList& ids = collection_.records.ids;
    Index own = 0;
    while (own < ids.size() && ids[own] != id) ++own;
    if (own == ids.size()) {
        throw Error(fmt::format(R"({}: no document has the id "{}"; the first is "{}")", name_,
                                printable(id), printable(ids[0])));
    }
    std::vector<Neighbour> found = nearest(documents_.select({&own, 1}), top + 1).places;
    std::erase_if(found,
                  [&](Neighbour other) { return other.row == own || other.row == no_index; });
    found.resize(std::min(found.size(), top));
    return found;
}

Neighbours SearchedCollection::graph(std::size_t top) const {
    if (meaning_) return nearest_by_both(documents_, nullptr, top, context_);
    return neighbour_graph(collection_.vectors, top, least_score(), context_);
}

Neighbours SearchedCollection::nearest(const Features& asked, std::size_t top) const {
    if (meaning_) return nearest_by_both(documents_, &asked, top, context_);
    const Rows rows = asked.joined();
    const Matrix& queries = rows->host();
    std::size_t empty = 0;
    for (std::size_t q = 0; q < queries.rows(); ++q) empty += queries.row(q).empty() ? 1 : 0;
    if (empty > 0 && collection_.vectorizer) {
        context_.journal.warn(fmt::format(
            "no word of {} is among the documents' terms; try other words, --stem or --meaning",
            queries.rows() == 1 ? "the query" : counted(empty, "query", "queries")));
    }
    return nearest_rows(collection_.vectors, queries, top, least_score(), context_);
}

void SearchedCollection::write(std::span<const Neighbour> found,
                               std::span<const std::string> kept_fields, OutputFile& file) const {
    const Records& records = collection_.records;
    write_header(file, {"id", "score"}, kept_fields);
    file.write_items(found.size(), [&, csv = is_csv(file)](std::size_t i, std::string& text) {
        const auto [d, score] = found[i];
        const float cosine = std::clamp(score, -1.0F, 1.0F);
        if (csv) {
            CsvRow row(text);
            end_csv(row.text(records.ids[d]).number(cosine), records, d, kept_fields.size());
        } else {
            text += fmt::format(R"({{"id":{},"score":{:.6g})", json_string(records.ids[d]), cosine);
            end_json(records, d, kept_fields, text);
        }
    });
    context_.journal.note(
        fmt::format("the nearest {} of {}", found.size(), counted(records.size(), "document")));
}

}  // namespace lexatlas
