#include "pipeline/update/sighting.hpp"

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

/// The rows that `wanted` makes of documents with these counts of `all`'s terms.
Rows rows_for(const Vectorizer& wanted, const Vectorizer& all, const SparseMatrix& counts) {
    std::vector<Index> columns(all.terms().size());
    parallel_for(columns.size(), [&](std::size_t t) { columns[t] = wanted.find(all.terms()[t]); });
    constexpr std::size_t band = 4096;
    std::vector<SparseMatrix> parts(divide_up(counts.rows(), band),
                                    {.width = wanted.terms().size()});
    parallel_for(parts.size(), [&](std::size_t p) {
        for (std::size_t d = p * band; d < std::min((p + 1) * band, counts.rows()); ++d) {
            const SparseRow row = counts.row(d);
            for (std::size_t i = 0; i < row.size(); ++i) {
                if (columns[row.columns[i]] != no_index)
                    parts[p].push(columns[row.columns[i]], row.values[i]);
            }
            parts[p].end_row();
        }
    });
    return host_rows(cpu::weigh(stack(parts), wanted.weighting()));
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
    std::vector<Index> frequencies(counts_.width);
    std::vector<Index> among_old(counts_.width);
    for (std::size_t d = 0; d < counts_.rows(); ++d) {
        for (const Index term : counts_.row(d).columns) {
            ++frequencies[term];
            among_old[term] += is_old[d] ? 1 : 0;
        }
    }
    std::vector<Index> known_frequencies;
    for (std::size_t t = 0; t < stored.terms().size(); ++t) {
        if (const Index term = all.find(stored.terms()[t]); term != no_index)
            known_frequencies.push_back(among_old[term]);
    }
    const Index often = std::max<Index>(quantile(std::move(known_frequencies), 0.1), 1);
    const std::vector<bool> passes =
        TermFilter(filters_, Purpose::map).passes(all.terms(), frequencies, counts_.rows());

    StringList terms;
    std::vector<float> idf;
    for (Index term = 0; term < counts_.width; ++term) {
        const std::string_view text = all.terms()[term];
        const bool enters = passes[term] && among_old[term] < often;
        if (!enters && stored.find(text) == no_index) continue;
        terms.push_back(text);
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
