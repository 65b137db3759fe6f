#include "features/collection.hpp"

#include <fmt/format.h>
#include <tbb/enumerable_thread_specific.h>

#include "features/shards.hpp"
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
    Numberer(const TermOptions& options, TermDictionary* dictionary)
        : tokenizer(options), cursor(*dictionary) {}

    TermBatch number(const StringList& texts) {
        TermBatch batch;
        batch.terms.reserve(texts.bytes.size() / 5);
        for (std::size_t d = 0; d < texts.size(); ++d) {
            cursor.append_numbers(tokenizer.terms(texts[d]), batch.terms);
            batch.ends.push_back(batch.terms.size());
        }
        return batch;
    }

    Tokenizer tokenizer;
    TermDictionary::Cursor cursor;
};

void require_documents(const Records& records, const Reader& reader) {
    if (records.size() == 0) throw Error(fmt::format("{}: holds no documents", reader.name()));
}

Collection read_rows(Reader& reader, const Vectorizer* vectorizer,
                     const std::function<void()>& look_ahead) {
    Collection collection;
    std::vector<SparseMatrix> parts;
    reader.stream([&](DocumentBatch batch) {
        if (vectorizer) batch.vectors = vectorizer->transform(std::exchange(batch.texts, {}));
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

Collection read_texts(Reader& reader, const FeatureOptions& options, const TermFilter& filter,
                      const std::function<void()>& look_ahead, Context& context) {
    Collection collection;
    const auto dictionary = std::make_unique<TermDictionary>();
    tbb::enumerable_thread_specific<Numberer> numberers(options.terms, dictionary.get());
    TermStream stream(context);
    reader.stream([&](DocumentBatch batch) {
        return [&, terms = numberers.local().number(batch.texts),
                records = std::move(batch.records)]() mutable {
            look_ahead();
            collection.records.append(records);
            stream.add(std::move(terms), dictionary->size(),
                       {tfidf_seconds_per_byte * reader.expected_size().bytes});
        };
    });
    require_documents(collection.records, reader);

    std::tie(collection.counts,
             collection.vectors) = stream.finish([&](TermCounter& counter, Device& device) {
        Vocabulary vocabulary =
            filter.select(*dictionary, counter.document_frequencies(), collection.records.size(),
                          reader.name(), context.journal);
        Rows counts = counter.finish(vocabulary.columns, vocabulary.terms.size());
        if (options.max_features > 0 && options.max_features < vocabulary.terms.size()) {
            counts = host_rows(keep_commonest(options.max_features, counts->host(), vocabulary));
        }
        const Vectorizer& vectorizer = collection.vectorizer.emplace(
            options, std::move(vocabulary.terms), std::move(vocabulary.idf));
        return std::pair(counts, weigh_in_shards(device, counts, vectorizer.weighting()));
    });
    return collection;
}

}  // namespace

Collection read_collection(Reader& reader, const FeatureOptions& options, Purpose purpose,
                           const WorkForecast& forecast, Context& context) {
    const auto look_ahead = [&] {
        const InputSize size = reader.expected_size();
        const double tfidf = reader.holds_vectors() ? 0 : tfidf_seconds_per_byte * size.bytes;
        context.coordinator.expect({forecast(size).core_seconds + tfidf});
    };
    if (reader.holds_vectors()) return read_rows(reader, nullptr, look_ahead);
    return read_texts(reader, options, TermFilter(options, purpose), look_ahead, context);
}

Collection read_collection(Reader& reader, const Vectorizer& vectorizer) {
    Collection collection = read_rows(reader, &vectorizer, [] {});
    collection.vectorizer = vectorizer;
    return collection;
}

}  // namespace lexatlas
