#include "features/collection.hpp"

#include <fmt/format.h>
#include <tbb/enumerable_thread_specific.h>

#include "core/collectives.hpp"
#include "features/tfidf/numberer.hpp"
#include "features/tfidf/survey.hpp"
#include "features/tfidf/term_dictionary.hpp"
#include "features/tfidf/term_stream.hpp"
#include "features/tfidf/text_share.hpp"
#include "features/tfidf/vocabulary.hpp"

namespace lexatlas {
namespace {

Work tfidf_work(const InputSize& size) {
    constexpr double seconds_per_byte = 4e-9;
    return {.core_seconds = seconds_per_byte * size.bytes, .gpu_cores = 60};
}

std::vector<std::uint64_t> hashes_of(const TermBatch& batch) {
    std::vector<std::uint64_t> hashes(batch.ends.size());
    for (std::size_t d = 0; d < hashes.size(); ++d) hashes[d] = hash_of_items(terms_of(batch, d));
    return hashes;
}

void require_documents(std::size_t count, const Reader& reader) {
    if (count == 0) throw Error(fmt::format("{}: holds no documents", reader.name()));
}

/// Dense rows go straight to their place, so that they are never held twice.
void append(Matrix part, std::size_t expected_rows, std::vector<Matrix>& parts) {
    DenseMatrix* last = parts.empty() ? nullptr : parts.back().dense();
    if (!last || !part.dense() || part.width() != last->width) {
        if (part.rows() > 0 || parts.empty()) parts.push_back(std::move(part));
        return;
    }
    if (parts.size() == 1) last->values.reserve(expected_rows * last->width);
    last->values.insert(last->values.end(), part.values().begin(), part.values().end());
}

Collection read_rows(Reader& reader, const std::function<void(DocumentBatch&)>& prepare,
                     const std::function<void()>& look_ahead) {
    Collection collection;
    std::vector<Matrix> parts;
    reader.stream([&](DocumentBatch batch) {
        prepare(batch);
        return [&, batch = std::move(batch)]() mutable {
            look_ahead();
            collection.records.append(batch.records);
            append(std::move(batch.vectors), reader.rows().value_or(0), parts);
        };
    });
    require_documents(collection.records.size(), reader);
    const bool mixed = reader.holds_vectors() && parts.size() > 1;
    Matrix all = stack(std::move(parts));
    collection.vectors = host_rows(mixed ? in_smaller_form(std::move(all)) : std::move(all));
    return collection;
}

/// Documents are added on one thread, where growing step by step would hold up the reading. The
/// estimate is trusted once some have been seen, and only so far.
void make_room(const InputSize& expected, std::size_t more, const CollectionPlan& plan,
               Collection& collection) {
    Records& records = collection.records;
    const std::size_t seen = records.size();
    if (seen < 50'000 || seen + more <= records.ids.ends.capacity()) return;
    const double factor =
        std::clamp(1.05 * expected.documents / static_cast<double>(seen), 1.5, 32.0);
    const auto scaled = [&](std::size_t size) {
        return static_cast<std::size_t>(factor * static_cast<double>(size));
    };
    for (StringList* list : {&records.ids, &records.labels, &records.kept, &records.cells}) {
        list->ends.reserve(scaled(list->ends.size()));
        list->bytes.reserve(scaled(list->bytes.size() + list->bytes.size() / 4));
    }
    if (plan.merge_copies) collection.copies.reserve(scaled(seen));
}

/// Cuts `kept` down to the `most` commonest terms, or not at all if that is 0, and counts those.
/// The ranks are asked for the terms' `totals` only while they are empty.
Rows count_commonest(std::size_t most, TermCounter& counter, TextShare& share,
                     std::vector<double>& totals, Vocabulary& kept) {
    Rows counts = counter.finish(kept.columns, kept.terms.size());
    if (most == 0 || most >= kept.terms.size()) return counts;
    if (totals.empty()) totals = share.totals(counts->host().sparse());
    return host_rows(keep_commonest(most, counts->host().sparse(), totals, kept));
}

Collection read_texts(Reader& reader, const FeatureOptions& options, const CollectionPlan& plan,
                      const std::function<void()>& look_ahead, Context& context) {
    const TermFilter filter(options, plan.purpose);
    Collection collection;
    const bool keeps_stems = plan.purpose != Purpose::export_vectors;
    const auto dictionary = std::make_unique<TermDictionary>(keeps_stems);
    tbb::enumerable_thread_specific<Numberer> numberers(options.terms, dictionary.get());
    TermStream stream(context);
    Team alone;
    Team& team = plan.shared ? context.team : alone;
    TextShare share(team);
    if (!team.alone()) reader.deal(team);
    const auto count = [&](TermBatch terms) {
        if (plan.keep_sequences) collection.sequences.push_back(terms);
        if (!terms.ends.empty())
            stream.add(std::move(terms), dictionary->size(), tfidf_work(reader.expected_size()));
    };
    reader.stream([&](DocumentBatch batch) {
        plan.prepare(batch);
        TermBatch terms = numberers.local().number(batch.texts);
        std::vector<std::uint64_t> hashes;
        if (plan.merge_copies && team.alone()) hashes = hashes_of(terms);
        StringList to_encode;
        if (options.meaning.encodes()) to_encode = texts_to_encode(batch.texts, options.terms);
        for (std::size_t d = 0; d < std::min(hashes.size(), to_encode.size()); ++d)
            hashes[d] += hash_of(to_encode[d]);
        if (!plan.sample_texts) batch.texts = {};
        return [&, terms = std::move(terms), hashes = std::move(hashes),
                to_encode = std::move(to_encode), batch = std::move(batch)]() mutable {
            look_ahead();
            collection.texts.offer(batch.texts,
                                   team.alone() ? collection.records.size() : batch.first);
            if (!team.alone()) {
                share.add(batch.first, std::move(batch.records), std::move(terms),
                          std::move(to_encode));
                return;
            }
            make_room(reader.expected_size(), batch.records.size(), plan, collection);
            collection.to_encode.append(to_encode);
            collection.records.append(batch.records);
            if (plan.merge_copies) keep_only(collection.copies.add(hashes), terms);
            count(std::move(terms));
        };
    });

    std::size_t rows =
        plan.merge_copies ? collection.copies.firsts().size() : collection.records.size();
    if (!team.alone()) {
        for (TermBatch& terms : share.settle(*dictionary, plan.records_stay, collection))
            count(std::move(terms));
        rows = sum_all(team, collection.numbers.size());
    }
    require_documents(rows, reader);

    // If a device fails, what the ranks have agreed on is not asked for again.
    std::optional<Vocabulary> vocabulary;
    std::vector<double> totals;
    std::vector<Index> columns;
    collection.vectors = stream.finish([&](TermCounter& counter) {
        if (!vocabulary) {
            vocabulary = filter.select(
                *dictionary, share.frequencies(*dictionary, counter.document_frequencies()), rows,
                reader.name());
        }
        Vocabulary kept = *vocabulary;
        const Rows counts = count_commonest(options.max_features, counter, share, totals, kept);
        columns = std::move(kept.columns);
        return std::pair(counts, collection.vectorizer
                                     .emplace(options, std::move(kept.terms), std::move(kept.idf))
                                     .weighting());
    });
    collection.vectorizer.value().keep_stems(dictionary->stems(), team);
    parallel_for(collection.sequences.size(), [&](std::size_t b) {
        collection.sequences[b] = renumbered(collection.sequences[b], columns);
    });
    return collection;
}

}  // namespace

Collection read_collection(Reader& reader, const FeatureOptions& options,
                           const CollectionPlan& plan, Context& context) {
    const auto look_ahead = [&] {
        const InputSize size = reader.expected_size();
        Work work = plan.forecast(size);
        if (!reader.holds_vectors()) work.core_seconds += tfidf_work(size).core_seconds;
        if (options.meaning.encodes()) context.coordinator.expect(encoding_forecast(size.bytes));
        context.coordinator.expect(work);
    };
    if (!reader.has_text()) return read_rows(reader, plan.prepare, look_ahead);
    const TermFilter checks_the_options(options, plan.purpose);
    const auto preview = [&] { return reader.preview(surveyed_bytes, look_ahead); };
    FeatureOptions settled = settle_languages(options, plan.purpose, preview, context.journal);
    if (plan.purpose == Purpose::map || plan.purpose == Purpose::classify_best ||
        options.stem.value_or(false)) {
        settled.terms = settle_terms(settled, plan.purpose, preview(), context.journal);
    }
    return read_texts(reader, settled, plan, look_ahead, context);
}

Collection read_collection(Reader& reader, const Featurizer& featurizer) {
    featurizer.check(reader);
    Collection collection = read_rows(
        reader, [&](DocumentBatch& batch) { batch.vectors = featurizer.apply(batch); }, [] {});
    collection.vectorizer = featurizer.words();
    return collection;
}

}  // namespace lexatlas
