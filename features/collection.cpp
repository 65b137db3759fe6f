#include "features/collection.hpp"

#include <fmt/format.h>
#include <tbb/enumerable_thread_specific.h>

#include "features/shards.hpp"
#include "features/survey.hpp"
#include "features/term_dictionary.hpp"
#include "features/term_stream.hpp"
#include "features/vocabulary.hpp"
#include "tokenize/tokenizer.hpp"

namespace lexatlas {
namespace {

/// Counting, sorting and weighing, per byte of text.
constexpr double tfidf_seconds_per_byte = 4e-9;

/// One thread's tools for turning texts into term numbers.
struct Numberer {
    Numberer(TermOptions options, TermDictionary* dictionary) : cursor(*dictionary) {
        // Where terms are single words, the cursor's memory spares most of the stemming.
        if (options.max_ngram == 1 && options.max_characters == 0 && !options.stemmer.empty())
            stemmer = std::make_unique<Tokenizer>(
                TermOptions{.stemmer = std::exchange(options.stemmer, {})});
        tokenizer = std::make_unique<Tokenizer>(std::move(options));
    }

    TermBatch number(const StringList& texts) {
        TermBatch batch;
        batch.terms.reserve(texts.bytes.size() / 5);
        for (std::size_t d = 0; d < texts.size(); ++d) {
            cursor.append_numbers(tokenizer->terms(texts[d]), batch.terms, stemmer.get());
            batch.ends.push_back(batch.terms.size());
        }
        return batch;
    }

    std::unique_ptr<Tokenizer> tokenizer;
    std::unique_ptr<Tokenizer> stemmer;
    TermDictionary::Cursor cursor;
};

std::span<const Index> terms_of(const TermBatch& batch, std::size_t d) {
    const Index first = d == 0 ? 0 : batch.ends[d - 1];
    return std::span(batch.terms).subspan(first, batch.ends[d] - first);
}

std::vector<std::uint64_t> hashes_of(const TermBatch& batch) {
    std::vector<std::uint64_t> hashes(batch.ends.size());
    for (std::size_t d = 0; d < hashes.size(); ++d) hashes[d] = hash_of_items(terms_of(batch, d));
    return hashes;
}

void keep_only(const std::vector<bool>& kept, TermBatch& batch) {
    Index size = 0;
    std::vector<Index> ends;
    for (std::size_t d = 0; d < kept.size(); ++d) {
        if (!kept[d]) continue;
        const std::span<const Index> terms = terms_of(batch, d);
        if (terms.data() != batch.terms.data() + size)
            std::ranges::copy(terms, batch.terms.data() + size);
        ends.push_back(size += terms.size());
    }
    batch.terms.resize(size);
    batch.ends = std::move(ends);
}

void require_documents(const Records& records, const Reader& reader) {
    if (records.size() == 0) throw Error(fmt::format("{}: holds no documents", reader.name()));
}

Collection read_rows(Reader& reader, const std::function<void(DocumentBatch&)>& prepare,
                     const std::function<void()>& look_ahead) {
    Collection collection;
    std::vector<SparseMatrix> parts;
    reader.stream([&](DocumentBatch batch) {
        prepare(batch);
        return [&, batch = std::move(batch)]() mutable {
            look_ahead();
            collection.records.append(batch.records);
            parts.push_back(std::move(batch.vectors));
        };
    });
    require_documents(collection.records, reader);
    collection.vectors = host_rows(stack(parts));
    return collection;
}

Collection read_texts(Reader& reader, const FeatureOptions& options, const CollectionPlan& plan,
                      const std::function<void()>& look_ahead, Context& context) {
    const TermFilter filter(options, plan.purpose);
    Collection collection;
    const auto dictionary = std::make_unique<TermDictionary>();
    tbb::enumerable_thread_specific<Numberer> numberers(options.terms, dictionary.get());
    TermStream stream(context);
    reader.stream([&](DocumentBatch batch) {
        plan.prepare(batch);
        TermBatch terms = numberers.local().number(batch.texts);
        std::vector<std::uint64_t> hashes;
        if (plan.merge_copies) hashes = hashes_of(terms);
        if (!plan.sample_texts) batch.texts = {};
        return [&, terms = std::move(terms), hashes = std::move(hashes),
                batch = std::move(batch)]() mutable {
            look_ahead();
            collection.records.append(batch.records);
            collection.texts.offer(batch.texts);
            if (plan.merge_copies) keep_only(collection.copies.add(hashes), terms);
            stream.add(std::move(terms), dictionary->size(),
                       {tfidf_seconds_per_byte * reader.expected_size().bytes});
        };
    });
    require_documents(collection.records, reader);

    const std::size_t rows =
        plan.merge_copies ? collection.copies.firsts().size() : collection.records.size();
    collection.vectors = stream.finish([&](TermCounter& counter, Device& device) {
        Vocabulary vocabulary = filter.select(*dictionary, counter.document_frequencies(), rows,
                                              reader.name(), context.journal);
        Rows counts = counter.finish(vocabulary.columns, vocabulary.terms.size());
        if (options.max_features > 0 && options.max_features < vocabulary.terms.size()) {
            counts = host_rows(keep_commonest(options.max_features, counts->host(), vocabulary));
        }
        const Vectorizer& vectorizer = collection.vectorizer.emplace(
            options, std::move(vocabulary.terms), std::move(vocabulary.idf));
        return weigh_in_shards(device, counts, vectorizer.weighting());
    });
    return collection;
}

}  // namespace

Collection read_collection(Reader& reader, const FeatureOptions& options,
                           const CollectionPlan& plan, Context& context) {
    const auto look_ahead = [&] {
        const InputSize size = reader.expected_size();
        const double tfidf = reader.holds_vectors() ? 0 : tfidf_seconds_per_byte * size.bytes;
        context.coordinator.expect({plan.forecast(size).core_seconds + tfidf});
    };
    if (reader.holds_vectors()) return read_rows(reader, plan.prepare, look_ahead);
    const TermFilter checks_the_options(options, plan.purpose);
    FeatureOptions settled = options;
    if (plan.purpose == Purpose::map || plan.purpose == Purpose::classify_best ||
        options.stem.value_or(false)) {
        settled.terms = settle_terms(options, plan.purpose,
                                     reader.preview(surveyed_bytes, look_ahead), context.journal);
    }
    return read_texts(reader, settled, plan, look_ahead, context);
}

Collection read_collection(Reader& reader, const Vectorizer& vectorizer) {
    const auto transform = [&](DocumentBatch& batch) {
        batch.vectors = vectorizer.transform(std::exchange(batch.texts, {}));
    };
    Collection collection = read_rows(reader, transform, [] {});
    collection.vectorizer = vectorizer;
    return collection;
}

}  // namespace lexatlas
