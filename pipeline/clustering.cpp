#include "pipeline/clustering.hpp"

#include <fmt/format.h>

#include "features/collection.hpp"
#include "pipeline/fields.hpp"
#include "pipeline/identity.hpp"
#include "som/map/learner.hpp"

namespace lexatlas {
namespace {

/// The clusters and the map together. Where a GPU is in doubt their sweeps are short, and n cores
/// run them only about sqrt(n) times as fast as one.
Work forecast_of(const InputSize& size) {
    return {
        .core_seconds = (9.5e-5 * size.documents + 1.8e-7 * size.bytes) * std::sqrt(thread_count()),
        .gpu_cores = 67};
}

/// The distinct documents as the map sees them, and how others are brought there.
struct Points {
    SharedRows vectors{};
    Copies copies{};
    Featurizer featurizer{};
    Geometry geometry{};
};

/// Equal embeddings are copies of a text, but equal measurements are only dense there.
Points points_of(Rows given, const ClusterOptions& options, const std::string& source, Team& team) {
    constexpr std::size_t most_features = std::size_t{1} << 26;
    const bool cosine = options.map.distance == Distance::cosine;
    if (given->shape().width > most_features) {
        throw Error(
            fmt::format("{}: feature numbers reach {}, past a map's limit of {}; renumber them",
                        source, given->shape().width - 1, most_features));
    }
    Points points{.copies = cosine ? Copies(given->host()) : Copies::none(given->shape().rows),
                  .featurizer = {given->host(), options.scale}};
    Matrix vectors = select_rows(points.featurizer.apply(std::exchange(given, {}))->host(),
                                 points.copies.firsts());
    if (std::ranges::all_of(vectors.values(), [](float value) { return value == 0; }))
        throw Error(source +
                    ": all vectors are zero or no feature varies, so there is nothing to map");
    points.geometry = Geometry(vectors, options.map.distance);
    points.vectors =
        SharedRows::cut_from(host_rows(points.geometry.apply(std::move(vectors))), team);
    return points;
}

void check_options(const ClusterOptions& options, const Reader& reader) {
    if (!options.vectors.empty()) require_text(reader);
    if (!options.vectors.empty() || reader.holds_vectors()) return;
    if (options.map.distance != Distance::cosine || options.scale != ScaleKind::none)
        throw UsageError(
            "--distance euclidean and --scale are for vectors; texts are compared by their cosine");
}

/// With no folders in it, since the page may be shared.
std::string title_of(std::span<const Path> paths) {
    if (paths.empty() || paths.front() == "-") return {};
    const std::string name =
        (absolute(paths.front()) / "").lexically_normal().parent_path().filename().string();
    return paths.size() == 1 ? name : fmt::format("{} and {} more", name, paths.size() - 1);
}

Witnesses choose_witnesses(const Collection& collection, const Points& points, bool merged,
                           Team& team) {
    Witnesses witnesses;
    std::vector<bool> seen(points.copies.firsts().size());
    for (const Index d :
         collection.vectorizer ? collection.texts.documents() : points.copies.firsts()) {
        if (!seen[points.copies.kinds()[d]]) witnesses.documents.push_back(d);
        seen[points.copies.kinds()[d]] = true;
    }
    std::vector<Index> rows = witnesses.documents;
    if (merged || !collection.vectorizer) {
        for (Index& row : rows) row = points.copies.kinds()[row];
        witnesses.vectors = points.vectors.gather(std::move(rows), team);
    } else {
        witnesses.vectors = select_rows(collection.vectors->host(), rows);
    }
    return witnesses;
}

/// What the units would be if the map were one of these documents' words.
SparseCodebook word_codebook(const Mapping& mapping, const Witnesses& witnesses, Device& device) {
    const Neighbourhood near = mapping.model.grid().neighbourhood(0.7);
    std::vector<Index> units = witnesses.documents;
    for (Index& unit : units) unit = mapping.placements[unit].unit;
    return Learner(host_rows(Matrix(witnesses.vectors)), near, Distance::cosine, device)
        .finish({.neighbourhood = near, .units = units});
}

/// Fills in the clusters, units and quality.
void summarise(const Mapping& mapping, const Collection& collection, Witnesses witnesses,
               bool of_text, Atlas& atlas, Context& context) {
    const double start = context.journal.now();
    std::vector<std::vector<std::string>> terms;
    const auto measure = [&] {
        atlas.units = summarise_units(mapping);
        atlas.quality =
            measure_quality(atlas.grid, mapping.placements, atlas.units, collection.records.labels);
    };
    const auto label = [&] {
        std::optional<Wording> wording;
        if (collection.vectorizer)
            witnesses.wording =
                &wording.emplace(*collection.vectorizer, collection.texts, witnesses.documents);
        in_parallel({[&] {
                         atlas.clusters = summarise_clusters(
                             mapping.placements, mapping.model.rule().clusters(), witnesses);
                     },
                     [&] {
                         if (!wording) return;
                         terms = of_text ? unit_terms(mapping.model.codebook(), *wording)
                                         : unit_terms(word_codebook(mapping, witnesses,
                                                                    context.coordinator.cpu()),
                                                      *wording);
                     }});
    };
    in_parallel({measure, label});
    for (std::size_t unit = 0; unit < terms.size(); ++unit)
        atlas.units[unit].terms = std::move(terms[unit]);
    context.journal.record("label", "cpu", start);
}

}  // namespace

MappedCollection cluster(Input input, const ClusterOptions& options, Context& context) {
    keep_field(options.time_field, input);
    prepare_input(input, context);
    Reader reader(input, LabelUse::optional, context.journal, context.seed);
    check_options(options, reader);
    const bool of_text = !reader.holds_vectors() && options.vectors.empty();
    Rows given =
        options.vectors.empty() ? nullptr : read_vectors(options.vectors, nullptr, context);
    FeatureOptions features = options.features;
    features.may_quote = options.with_text;
    Collection collection = read_collection(reader, features,
                                            {.purpose = Purpose::map,
                                             .forecast = forecast_of,
                                             .merge_copies = of_text,
                                             .sample_texts = true,
                                             .shared = of_text},
                                            context);
    std::vector<std::optional<Time>> times;
    if (!options.time_field.empty() && context.team.leads())
        times = field_times(collection.records, input, options.time_field, context.journal);

    Points points;
    if (of_text) {
        points = {.vectors = SharedRows::of(collection.vectors, std::move(collection.numbers),
                                            context.team),
                  .copies = std::move(collection.copies)};
    } else if (reader.holds_vectors()) {
        points =
            points_of(std::exchange(collection.vectors, {}), options, reader.name(), context.team);
    } else {
        require_a_vector_each(options.vectors, given->shape().rows, collection.records.size());
        points = points_of(std::move(given), options, options.vectors.string(), context.team);
    }
    begin_mapping(points.vectors, points.copies, options.map, options.scale, context);

    Mapping mapping = make_map(points.vectors, points.copies, of_text, options.map, context);
    Witnesses witnesses = choose_witnesses(collection, points, of_text, context.team);
    if (!context.team.leads())
        return {.map = TopicMap({.model = std::move(mapping.model)}), .atlas = {}};
    Atlas atlas{.title = title_of(input.paths),
                .grid = mapping.model.grid(),
                .kept_fields = input.keep_fields};
    summarise(mapping, collection, std::move(witnesses), of_text, atlas, context);
    StringList labels;
    for (const ClusterSummary& summary : atlas.clusters) labels.push_back(summary.label);
    std::erase_if(atlas.clusters, [](const ClusterSummary& summary) { return summary.size == 0; });
    if (atlas.clusters.size() < options.map.clusters) {
        context.journal.warn(fmt::format("the documents differ enough for only {}",
                                         counted(atlas.clusters.size(), "cluster")));
    }
    if (of_text && atlas.quality.region_agreement < 0.6 && options.map.cohesion < 1) {
        context.journal.note(
            fmt::format("only {:.0f}% of the documents lie in their cluster's region; --cohesion 1 "
                        "gathers them",
                        100 * atlas.quality.region_agreement));
    }
    if (const std::size_t stray = drop_stray_times(times); stray > 0) {
        context.journal.warn(fmt::format("the timeline leaves out {} dated decades from the rest",
                                         counted(stray, "document")));
    }
    if (!times.empty())
        atlas.timeline = make_timeline(times, mapping.placements, atlas.clusters.size());
    if (options.with_text) atlas.texts = std::move(collection.texts);
    atlas.documents = std::move(collection.records);
    atlas.placements = std::move(mapping.placements);
    return {.map = TopicMap(
                {.featurizer = of_text ? Featurizer(std::move(collection.vectorizer).value())
                                       : std::move(points.featurizer),
                 .geometry = std::move(points.geometry),
                 .model = std::move(mapping.model),
                 .labels = std::move(labels)}),
            .atlas = std::move(atlas)};
}

}  // namespace lexatlas
