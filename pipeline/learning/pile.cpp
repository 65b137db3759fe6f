#include "pipeline/learning/pile.hpp"

#include "features/given_vectors.hpp"
#include "features/neighbours/search.hpp"
#include "pipeline/learning/repeats.hpp"

namespace lexatlas {

Pile::Pile(const Input& input, FeatureOptions options, Context& context) {
    // Rarer terms tell a model of few labels nothing, and would slow each of its fits.
    constexpr std::size_t most_terms = 150'000;
    if (options.max_features == 0 && !options.min_df) options.max_features = most_terms;
    read_with_repeats(input, context, [&](Reader& reader) {
        check_meaning(options.meaning, reader);
        name_ = reader.name();
        collection_ =
            read_collection(reader, options, {.purpose = Purpose::classify_best}, context);
    });
    collection_.vectors = host_rows(unit_rows(collection_.vectors->host()));
    if (collection_.vectorizer) featurizer_ = Featurizer(*collection_.vectorizer);
    if (options.meaning.wanted())
        source_.emplace(
            open_vector_source(options.meaning, collection_.to_encode, size(), context));
    slots_.assign(size(), no_index);
    find_originals(context.journal);
    Random(context.seed).shuffle(shuffled_);
}

void Pile::find_originals(Journal& journal) {
    const Matrix& rows = collection_.vectors->host();
    const Copies copies(rows);
    const StringList& texts = collection_.to_encode;
    for (Index d = 0; d < size(); ++d) {
        if (!is_zero(rows.row(d).values)) {
            originals_.push_back(copies.firsts()[copies.kinds()[d]]);
        } else {
            originals_.push_back(texts.empty() || trim(texts[d]).empty() ? no_index : d);
        }
    }
    // Only an encoder's texts are kept, so otherwise their terms stand for them.
    const auto text_key = [&](Index d) -> std::uint64_t {
        return texts.empty() || !is_zero(rows.row(d).values) ? originals_[d] : hash_of(texts[d]);
    };
    repeats_ = merge_repeats(collection_.records, text_key, journal);
    for (Index d = 0; d < size(); ++d) {
        if (originals_[d] == d && !repeats_[d]) shuffled_.push_back(d);
    }
}

void Pile::encode(std::span<const Index> documents) {
    std::vector<Index> fresh;
    std::ranges::copy_if(documents, std::back_inserter(fresh),
                         [&](Index d) { return slots_[d] == no_index; });
    if (!source_ || fresh.empty()) return;
    DenseMatrix vectors = source_->vectors_of(fresh);
    if (!meaning_) meaning_.emplace(*source_, vectors);
    vectors = meaning_->apply(std::move(vectors));

    const std::scoped_lock lock(mutex_);
    encoded_.width = vectors.width;
    for (Index slot = encoded_.rows(); const Index d : fresh) slots_[d] = slot++;
    encoded_.values.insert(encoded_.values.end(), vectors.values.begin(), vectors.values.end());
}

Features Pile::features_of(std::span<const Index> documents) const {
    Features features = Features::of(select_rows(collection_.vectors, documents));
    if (!source_) return features;
    const std::scoped_lock lock(mutex_);
    DenseMatrix rows{.width = encoded_.width,
                     .values = Buffer<float>(documents.size() * encoded_.width, 0.0F)};
    for (std::size_t i = 0; i < documents.size(); ++i) {
        if (const Index slot = slots_[documents[i]]; slot != no_index)
            std::ranges::copy(encoded_.row(slot), rows.row(i).begin());
    }
    features.dense = host_rows(std::move(rows));
    return features;
}

}  // namespace lexatlas
