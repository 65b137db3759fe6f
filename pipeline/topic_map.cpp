#include "pipeline/topic_map.hpp"

#include <fmt/format.h>

#include "compute/cpu/features.hpp"
#include "core/names.hpp"
#include "features/collection.hpp"
#include "pipeline/batches.hpp"

namespace lexatlas {
namespace {

/// The map and the clusters together, per byte of text.
constexpr double mapping_seconds_per_byte = 1e-7;

constexpr Weighting unit_length{.sublinear = false};

Rows directions_of(const Rows& vectors, const std::string& source) {
    constexpr std::size_t most_features = std::size_t{1} << 26;
    const DeviceRows::Shape shape = vectors->shape();
    if (shape.nonzeros == 0) throw Error(source + ": all vectors are zero; a map needs directions");
    if (shape.width > most_features)
        throw Error(
            fmt::format("{}: feature numbers reach {}, past a map's limit of {}; renumber them",
                        source, shape.width - 1, most_features));
    return host_rows(cpu::weigh(vectors->host(), unit_length));
}

}  // namespace

TopicMap::TopicMap(std::optional<Vectorizer> vectorizer, MapModel model, StringList cluster_labels)
    : vectorizer_(std::move(vectorizer)),
      model_(std::move(model)),
      cluster_labels_(std::move(cluster_labels)) {}

TopicMap TopicMap::load(const ModelReader& file) {
    if (file.kind() != kind) {
        throw Error(
            fmt::format("{}: is not a map; use `predict` with it, or make a map with `cluster`",
                        file.path().string()));
    }
    TopicMap map(
        file.settings().find("features") ? std::optional(Vectorizer::load(file)) : std::nullopt,
        MapModel::load(file), file.strings("clusters.labels"));
    file.require(map.cluster_labels_.size() == map.model_.clusters() &&
                     (!map.vectorizer_ ||
                      map.vectorizer_->terms().size() == map.model_.codebook().weights.rows()),
                 "map");
    return map;
}

void TopicMap::save(OutputFile& file) const {
    ModelWriter writer{std::string(kind)};
    if (vectorizer_) vectorizer_->save(writer);
    model_.save(writer);
    writer.add("clusters.labels", cluster_labels_);
    writer.write(file);
}

Json TopicMap::describe() const {
    Json::Array labels;
    for (std::size_t c = 0; c < cluster_labels_.size(); ++c)
        labels.emplace_back(cluster_labels_[c]);
    return Json::Object{{"kind", kind},
                        {"grid", Json::Object{{"rows", grid().rows},
                                              {"columns", grid().columns},
                                              {"shape", name_of(grid().shape)}}},
                        {"features", vectorizer_ ? vectorizer_->settings() : Json()},
                        {"clusters", std::move(labels)}};
}

void TopicMap::place(const Input& input, const Sink& sink, Context& context) const {
    Reader reader(input, LabelUse::ignored, context.journal, context.seed);
    require_kind(reader, vectorizer_.has_value());
    const auto to_rows = [&](DocumentBatch& batch) {
        if (vectorizer_) return vectorizer_->count(batch.texts);
        const std::size_t width = model_.codebook().weights.rows();
        if (batch.vectors.width > width) {
            throw Error(
                fmt::format("{}: has feature {}, but the map's end at {}; give it vectors like "
                            "those that it was made from",
                            reader.name(), batch.vectors.width - 1, width - 1));
        }
        batch.vectors.width = width;
        return std::move(batch.vectors);
    };
    for_each_large_batch(reader, to_rows, [&](const Records& records, SparseMatrix rows) {
        const Rows vectors =
            host_rows(cpu::weigh(rows, vectorizer_ ? vectorizer_->weighting() : unit_length));
        const SparseMatrix shares =
            cpu::weigh(std::move(rows), vectorizer_ ? share_weighting : unit_length);
        sink(records, context.coordinator.run(
                          "place", model_.placing_work(shares.nonzeros()),
                          [&](Device& device) { return model_.place(shares, vectors, device); }));
    });
}

Atlas cluster(const Input& input, const ClusterOptions& options, Context& context) {
    Reader reader(input, LabelUse::optional, context.journal, context.seed);
    const auto forecast = [](const InputSize& size) {
        return Work{mapping_seconds_per_byte * size.bytes};
    };
    Collection collection =
        read_collection(reader, options.features, Purpose::map, forecast, context);
    if (!collection.vectorizer)
        collection.vectors = directions_of(collection.vectors, reader.name());
    Mapping mapping = make_map(collection.counts, collection.vectors, options.map, context);

    const double start = context.journal.now();
    const StringList no_terms;
    const StringList& vocabulary =
        collection.vectorizer ? collection.vectorizer->terms() : no_terms;
    std::vector<ClusterSummary> clusters;
    std::vector<UnitSummary> units;
    MapQuality quality;
    const std::array<std::function<void()>, 3> summaries{
        [&] { units = summarise_units(mapping, vocabulary); },
        [&] { clusters = summarise_clusters(mapping, vocabulary); },
        [&] {
            quality = measure_quality(mapping.model.grid(), mapping.placements,
                                      collection.records.labels);
        }};
    parallel_for(summaries.size(), [&](std::size_t i) { summaries.at(i)(); });
    context.journal.record("label", "cpu", start);

    StringList labels;
    for (const ClusterSummary& summary : clusters) labels.push_back(summary.label);
    std::erase_if(clusters, [](const ClusterSummary& summary) { return summary.size == 0; });
    if (clusters.size() < options.map.clusters) {
        context.journal.warn(fmt::format("the documents differ enough for only {}",
                                         counted(clusters.size(), "cluster")));
    }
    return {.map = {std::move(collection.vectorizer), std::move(mapping.model), std::move(labels)},
            .documents = std::move(collection.records),
            .kept_fields = input.keep_fields,
            .placements = std::move(mapping.placements),
            .clusters = std::move(clusters),
            .units = std::move(units),
            .quality = quality};
}

}  // namespace lexatlas
