#include "pipeline/clustering.hpp"

#include <fmt/format.h>

#include "features/collection.hpp"
#include "features/given_vectors.hpp"
#include "pipeline/fields.hpp"
#include "pipeline/identity.hpp"
#include "pipeline/map_summary.hpp"
#include "pipeline/meaning_clusters.hpp"
#include "pipeline/table_map.hpp"

namespace lexatlas {
namespace {

Points points_of_words(Collection& collection, Team& team) {
    const SharedRows words =
        SharedRows::of(collection.vectors, std::move(collection.numbers), team);
    return {.vectors = words,
            .copies = std::move(collection.copies),
            .featurizer = Featurizer(collection.vectorizer.value()),
            .words = words,
            .of_words = true};
}

/// Equal embeddings are copies of a text, but equal measurements are only dense there.
Points points_of_vectors(GivenVectors given, const ClusterOptions& options, Team& team) {
    constexpr std::size_t most_features = std::size_t{1} << 26;
    const bool cosine = options.map.distance == Distance::cosine;
    Rows& rows = given.rows;
    if (rows->shape().width > most_features) {
        throw Error(
            fmt::format("{}: feature numbers reach {}, past a map's limit of {}; renumber them",
                        given.name, rows->shape().width - 1, most_features));
    }
    Points points{.copies = cosine ? Copies(rows->host()) : Copies::none(rows->shape().rows),
                  .featurizer = {rows->host(), options.scale}};
    Matrix vectors = select_rows(points.featurizer.apply(std::exchange(rows, {}))->host(),
                                 points.copies.firsts());
    if (is_zero(vectors.values()))
        throw Error(given.name +
                    ": all vectors are zero or no feature varies, so there is nothing to map");
    points.geometry = Geometry(vectors, options.map.distance);
    points.vectors =
        SharedRows::cut_from(host_rows(points.geometry.apply(std::move(vectors))), team);
    return points;
}

/// `sources` is as for `cluster_by_meaning`.
Points points_of_meaning(Collection& collection, const SharedRows& words,
                         std::span<const Index> sources, Copies copies, VectorSource source,
                         const MapOptions& options, Context& context) {
    MeaningClusters found = cluster_by_meaning(words, sources, copies, source, options, context);
    const bool of_words = !found.meaning;
    return {.vectors = std::move(found.points),
            .copies = std::move(copies),
            .featurizer = Featurizer(collection.vectorizer.value(), std::move(found.meaning)),
            .projection = std::move(found.projection),
            .judged = std::move(found.judged),
            .words = words,
            .of_words = of_words};
}

Points find_points(Collection& collection, std::optional<GivenVectors> given,
                   const ClusterOptions& options, Context& context) {
    const MapOptions& map = options.map;
    if (options.features.meaning.encodes()) {
        VectorSource source(options.features.meaning, collection.to_encode, context,
                            TextsHeld::in_shares);
        const SharedRows words =
            SharedRows::of(collection.vectors, std::move(collection.numbers), context.team);
        const std::vector<Index> sources =
            context.team.alone() ? collection.copies.firsts() : sequence(words.numbers.size());
        begin_mapping(words, collection.copies, map, options.scale, context,
                      source.encoder()->record().weights + source.encoder()->record().prefix);
        return points_of_meaning(collection, words, sources, std::move(collection.copies),
                                 std::move(source), map, context);
    }
    const bool embeddings = given && collection.vectorizer && given->are_embeddings() &&
                            map.distance == Distance::cosine && options.scale == ScaleKind::none;
    const Rows rows = embeddings ? given->rows : nullptr;
    Points points = given ? points_of_vectors(std::move(*given), options, context.team)
                          : points_of_words(collection, context.team);
    begin_mapping(points.vectors, points.copies, map, options.scale, context);
    if (!embeddings) {
        points.judged = find_clusters(points.vectors, points.copies, points.of_words, map, context);
        return points;
    }
    part_from_first_release(context);
    points.vectors = {};
    const SharedRows words =
        SharedRows::cut_from(select_rows(collection.vectors, points.copies.firsts()), context.team);
    std::vector<Index> sources = words.numbers;
    for (Index& row : sources) row = points.copies.firsts()[row];
    return points_of_meaning(collection, words, sources, std::move(points.copies),
                             {rows, rows->shape().width}, map, context);
}

void check_options(const ClusterOptions& options, const Reader& reader) {
    check_meaning(options.features.meaning, reader);
    if (options.features.meaning.has_vectors() || !reader.has_text()) return;
    if (options.map.distance != Distance::cosine || options.scale != ScaleKind::none)
        throw UsageError(
            "--distance euclidean and --scale are for vectors; texts are compared by their cosine");
}

/// Of the terms that a map keeps.
bool are_short_texts(const DeviceRows::Shape& words) {
    return words.nonzeros < 30 * words.rows;
}

}  // namespace

// Where a GPU is in doubt their sweeps are short, and n cores
// run them only about sqrt(n) times as fast as one.
Work forecast_mapping(const InputSize& size) {
    return {
        .core_seconds = (9.5e-5 * size.documents + 1.8e-7 * size.bytes) * std::sqrt(thread_count()),
        .gpu_cores = 67};
}

MappedCollection cluster(Input input, ClusterOptions options, Context& context) {
    Recipe recipe = Recipe::of(input, options.presentation);
    recipe.free_count = options.map.clusters == 0;
    keep_field(options.presentation.time_field, input);
    TableMap table(input);
    prepare_input(input, context);
    input.blank_placeholders = true;
    Reader reader(input, LabelUse::optional, context.journal, context.seed);
    table.adapt(reader, options);
    check_options(options, reader);
    const MeaningOptions& meaning = options.features.meaning;
    const bool of_text =
        reader.has_text() && !meaning.has_vectors() && reader.feature_fields().empty();
    std::optional<GivenVectors> given;
    if (meaning.has_vectors()) given = GivenVectors::read(meaning.vectors, nullptr, context);
    FeatureOptions features = options.features;
    features.may_quote = options.presentation.with_text;
    Collection collection =
        read_collection(reader, features,
                        {.purpose = Purpose::map,
                         .forecast = forecast_mapping,
                         .merge_copies = of_text,
                         .sample_texts = true,
                         .shared = of_text,
                         .records_stay = options.records_stay && input.keep_fields.empty()},
                        context);
    Atlas atlas;
    if (context.team.leads())
        atlas = begin_atlas(collection.records, input, options.presentation, context.journal);

    if (given) given->require_one_each(collection.records.size());
    if (reader.holds_vectors())
        given = {.name = reader.name(), .rows = std::exchange(collection.vectors, {})};
    if (!reader.feature_fields().empty()) given = table.fit(reader, collection, context.journal);
    Points points = find_points(collection, std::move(given), options, context);
    table.complete(collection, points.featurizer);
    Mapping mapping = make_map(points.vectors, points.copies, std::move(points.judged).value(),
                               reader.has_text(), options.map, context);
    const bool are_short = of_text && !meaning.encodes() && are_short_texts(points.vectors.shape);
    MappedCollection mapped = finish_map(std::move(atlas), std::move(mapping), std::move(points),
                                         std::move(collection), std::move(recipe), {}, context);
    if (!context.team.leads()) return mapped;
    if (const std::size_t found = mapped.atlas.clusters().size(); found < options.map.clusters)
        context.journal.warn("the documents differ enough for only " + counted(found, "cluster"));
    if (are_short)
        context.journal.note(
            "these texts are short, so --meaning would probably find better topics");
    return mapped;
}

}  // namespace lexatlas
