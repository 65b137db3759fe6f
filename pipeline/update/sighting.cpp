#include "pipeline/update/sighting.hpp"

#include <numeric>

#include "compute/cpu/features.hpp"
#include "core/statistics.hpp"
#include "features/tfidf/survey.hpp"
#include "features/tfidf/vocabulary.hpp"
#include "pipeline/meaning_clusters.hpp"

namespace lexatlas {
namespace {

/// Every term is kept, with its count times its idf.
FeatureOptions unfiltered(const TermOptions& terms) {
    return {.terms = terms,
            .min_df = DocumentCount{.value = 1},
            .max_df = DocumentCount{.value = 1, .is_share = true},
            .sublinear = false,
            .norm = Norm::none};
}

SparseMatrix counts_of(SparseMatrix rows, std::span<const float> idf) {
    parallel_for(rows.nonzeros(), [&](std::size_t at) {
        rows.values[at] = std::round(rows.values[at] / idf[rows.columns[at]]);
    });
    return rows;
}

/// Per term of `all`: its number in `some`, or `no_index`.
std::vector<Index> numbers_in(const Vectorizer& some, const Vectorizer& all) {
    std::vector<Index> numbers(all.terms().size(), no_index);
    parallel_for(some.terms().size(), [&](Index number) {
        if (const Index term = all.find(some.terms()[number]); term != no_index)
            numbers[term] = number;
    });
    return numbers;
}

/// The rows that `wanted` makes of documents with these counts of `all`'s terms.
Rows rows_for(const Vectorizer& wanted, const Vectorizer& all, const SparseMatrix& counts) {
    const std::vector<Index> columns = numbers_in(wanted, all);
    const auto is_wanted = [&](Index term) { return columns[term] != no_index; };
    SparseMatrix kept{.width = wanted.terms().size()};
    kept.offsets.resize(counts.offsets.size());
    parallel_for(counts.rows(), [&](std::size_t d) {
        kept.offsets[d + 1] = std::ranges::count_if(counts.row(d).columns, is_wanted);
    });
    std::partial_sum(kept.offsets.begin(), kept.offsets.end(), kept.offsets.begin());
    kept.columns.resize(kept.offsets.back());
    kept.values.resize(kept.offsets.back());
    parallel_for(counts.rows(), [&](std::size_t d) {
        for (auto at = counts.offsets[d], to = kept.offsets[d]; at < counts.offsets[d + 1]; ++at) {
            if (!is_wanted(counts.columns[at])) continue;
            kept.columns[to] = columns[counts.columns[at]];
            kept.values[to++] = counts.values[at];
        }
    });
    return host_rows(cpu::weigh(std::move(kept), wanted.weighting()));
}

/// Per term: the new documents that have it, and the old ones.
std::vector<std::array<Index, 2>> frequencies_by_age(const SparseMatrix& counts,
                                                     const std::vector<bool>& is_old) {
    std::vector<std::vector<std::array<Index, 2>>> shares(std::min<std::size_t>(thread_count(), 8));
    parallel_for(shares.size(), [&](std::size_t s) {
        shares[s].resize(counts.width);
        const std::size_t each = divide_up(counts.rows(), shares.size());
        for (std::size_t d = s * each; d < std::min((s + 1) * each, counts.rows()); ++d) {
            for (const Index term : counts.row(d).columns) ++shares[s][term].at(is_old[d] ? 1 : 0);
        }
    });
    parallel_for(counts.width, [&](std::size_t term) {
        for (const auto& share : std::span(shares).subspan(1)) {
            shares[0][term][0] += share[term][0];
            shares[0][term][1] += share[term][1];
        }
    });
    return std::move(shares[0]);
}

}  // namespace

Sighting::Sighting(const TopicMap& earlier, Reader& reader, const MeaningOptions& given,
                   Context& context)
    : earlier_(earlier), context_(context) {
    const Featurizer& stored = earlier.featurizer();
    if (stored.words()) read_texts(reader, given);
    if (stored.fields()) read_fields(reader, given);
    if (stored.takes_vectors()) read_vectors(reader, given);
}

void Sighting::read_texts(Reader& reader, const MeaningOptions& given) {
    const Featurizer& stored = earlier_.featurizer();
    stored.check(reader);
    stored.check(given);
    const TermOptions& terms = stored.words().value().term_options();
    const std::optional<Meaning>& meaning = stored.meaning();
    std::shared_ptr<const Encoder> encoder;
    if (meaning && meaning->has_encoder())
        encoder = meaning->encoder(given.encoder, context_.journal);

    // A map that keeps numbers was made without our stop lists.
    filters_ = {.terms = terms, .stop_words = {terms.strip_numbers ? "auto" : "none"}};
    Journal silent;
    filters_.languages =
        settle_languages(
            filters_, Purpose::map, [&] { return reader.preview(surveyed_bytes, [] {}); }, silent)
            .languages;
    FeatureOptions options = unfiltered(terms);
    options.meaning.encode = encoder != nullptr;
    collection_ = read_collection(reader, options,
                                  {.purpose = Purpose::classify,
                                   .forecast = forecast_mapping,
                                   .merge_copies = !given.has_vectors() && !stored.fields(),
                                   .sample_texts = true},
                                  context_);
    Rows rows = std::exchange(collection_.vectors, {});
    copies_ = std::move(collection_.copies);
    if (encoder) source_.emplace(encoder, collection_.to_encode, context_);
    if (meaning && !encoder) {
        const Featurizer columns(meaning->width() - 1);
        const GivenVectors vectors = GivenVectors::read(given.vectors, &columns, context_);
        meaning->require_fits(*vectors.rows, vectors.name);
        vectors.require_one_each(records().size());
        copies_ = Copies(vectors.rows->host());
        rows = select_rows(rows, copies_.firsts());
        source_.emplace(vectors.rows, meaning->width());
    }
    counts_ =
        counts_of(copy_of(rows->host().sparse()), collection_.vectorizer.value().weighting().idf);
    if (source_) meanings_ = source_->vectors_of(copies_.firsts());
}

void Sighting::read_vectors(Reader& reader, const MeaningOptions& given) {
    const Featurizer& stored = earlier_.featurizer();
    GivenVectors vectors{.name = reader.name(), .rows = {}};
    if (given.has_vectors()) {
        require_text(reader);
        collection_ =
            read_collection(reader, {}, {.purpose = Purpose::map, .sample_texts = true}, context_);
        vectors = GivenVectors::read(given.vectors, &stored, context_);
        vectors.require_one_each(records().size());
    } else {
        stored.check(given);
        collection_ = read_collection(reader, stored);
        vectors.rows = std::exchange(collection_.vectors, {});
    }
    take_points(vectors);
}

void Sighting::read_fields(Reader& reader, const MeaningOptions& given) {
    const Featurizer& stored = earlier_.featurizer();
    stored.check(given);
    if (stored.words()) {
        collection_.vectors = rows_for(*stored.words(), collection_.vectorizer.value(), counts_);
        collection_.vectorizer = stored.words();
    } else {
        collection_ = read_collection(reader, {}, {}, context_);
    }
    const FeatureFields& fields = stored.fields().value();
    if (const auto misfit = fields.first_misfit(records().cells, records().ids))
        context_.journal.warn(*misfit);
    const Features features{.sparse = stored.words() ? collection_.vectors : nullptr,
                            .dense = host_rows(fields.apply(records().cells))};
    take_points({.name = reader.name(), .rows = features.joined()});
}

void Sighting::take_points(const GivenVectors& vectors) {
    const bool cosine = earlier_.geometry().distance() == Distance::cosine;
    copies_ = cosine ? Copies(vectors.rows->host()) : Copies::none(records().size());
    points_ = earlier_.points_of(select_rows(vectors.rows, copies_.firsts()), vectors.name);
}

// A word that the old documents had often enough was left out for some other reason, such as the
// user's own stop list, and stays out.
Vectorizer Sighting::grown_vocabulary(const std::vector<bool>& is_old) const {
    const Vectorizer& all = collection_.vectorizer.value();
    const Vectorizer& stored = earlier_.featurizer().words().value();
    const std::vector<Index> numbers = numbers_in(stored, all);
    std::vector<Index> frequencies;
    std::vector<Index> among_old;
    std::vector<Index> known_frequencies;
    for (const auto& [in_new, in_old] : frequencies_by_age(counts_, is_old)) {
        if (numbers[frequencies.size()] != no_index) known_frequencies.push_back(in_old);
        frequencies.push_back(in_new + in_old);
        among_old.push_back(in_old);
    }
    const Index often = std::max<Index>(quantile(std::move(known_frequencies), 0.1), 1);
    const std::vector<bool> passes =
        TermFilter(filters_, Purpose::map).passes(all.terms(), frequencies, counts_.rows());

    StringList terms;
    std::vector<float> idf;
    for (Index term = 0; term < counts_.width; ++term) {
        const bool enters = passes[term] && among_old[term] < often;
        if (!enters && numbers[term] == no_index) continue;
        terms.push_back(all.terms()[term]);
        idf.push_back(all.weighting().idf[term]);
    }
    if (terms.empty()) return stored;
    const Weighting weighting = stored.weighting();
    Vectorizer grown(
        {.terms = all.term_options(), .sublinear = weighting.sublinear, .norm = weighting.norm},
        std::move(terms), std::move(idf));
    if (const auto& stems = all.term_options().stems) {
        const std::vector<std::string> pairs = stems->items();
        grown.keep_stems(std::vector<std::string_view>(pairs.begin(), pairs.end()), context_.team);
    }
    return grown;
}

Sighting::View Sighting::view(Featurizer featurizer, std::optional<Projection> projection) const {
    const auto whole = [&](const Rows& rows) { return SharedRows::cut_from(rows, context_.team); };
    View seen{.points = {.copies = copies_,
                         .featurizer = std::move(featurizer),
                         .geometry = earlier_.geometry()},
              .features = {}};
    Points& points = seen.points;
    if (points_) {
        points.vectors = whole(points_);
        seen.features = Features::of(points_);
        return seen;
    }
    seen.features.sparse =
        rows_for(points.featurizer.words().value(), collection_.vectorizer.value(), counts_);
    points.vectors = points.words.emplace(whole(seen.features.sparse));
    const std::optional<Meaning>& meaning = points.featurizer.meaning();
    points.of_words = !meaning;
    if (!meaning) return seen;

    seen.features.dense = host_rows(meaning->apply(meanings_));
    const auto fit_axes = [&] {
        const Matrix sample =
            select_rows(seen.features.dense->host(), rows_to_learn_from(counts_.rows(), 0));
        return Projection(*sample.dense(), MeaningView::rule_columns, context_.seed);
    };
    points.projection = projection ? std::move(*projection) : fit_axes();
    MeaningView projected = MeaningView::of(seen.features, points.projection);
    seen.features = projected.for_rule;
    points.vectors = whole(host_rows(Geometry().apply(std::move(projected.point))));
    return seen;
}

Sighting::View Sighting::as_before() const {
    return view(earlier_.featurizer(), earlier_.parts().projection);
}

Sighting::View Sighting::afresh(const std::vector<bool>& is_old) const {
    if (points_) return as_before();
    std::optional<Meaning> meaning;
    if (source_) meaning.emplace(*source_, meanings_);
    return view(Featurizer(grown_vocabulary(is_old), std::move(meaning)), std::nullopt);
}

Collection Sighting::collection_for(const Points& points) && {
    if (!points_) collection_.vectorizer = points.featurizer.words();
    return std::move(collection_);
}

}  // namespace lexatlas
