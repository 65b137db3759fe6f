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

void warn_of_repeated_ids(const StringList& ids, Journal& journal) {
    StringSet seen;
    std::optional<std::string_view> first;
    for (std::size_t d = 0; d < ids.size(); ++d) {
        const std::size_t known = seen.size();
        if (seen.insert(ids[d]) < known && !first) first = ids[d];
    }
    if (!first) return;
    journal.warn(
        fmt::format("{} an earlier one's id, such as \"{}\"; join the results by their order, or "
                    "choose --id-field",
                    counted(ids.size() - seen.size(), "document repeats", "documents repeat"),
                    printable(*first)));
}

}  // namespace

TopicMap::TopicMap(Vectorizer vectorizer, MapModel model, StringList cluster_labels)
    : vectorizer_(std::move(vectorizer)),
      model_(std::move(model)),
      cluster_labels_(std::move(cluster_labels)) {}

TopicMap TopicMap::load(const ModelReader& file) {
    if (file.kind() != kind) {
        throw Error(
            fmt::format("{}: is not a map; use `predict` with it, or make a map with `cluster`",
                        file.path().string()));
    }
    TopicMap map(Vectorizer::load(file), MapModel::load(file), file.strings("clusters.labels"));
    file.require(map.cluster_labels_.size() == map.model_.clusters() &&
                     map.vectorizer_.terms().size() == map.model_.codebook().weights.rows(),
                 "map");
    return map;
}

void TopicMap::save(OutputFile& file) const {
    ModelWriter writer{std::string(kind)};
    vectorizer_.save(writer);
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
                        {"features", vectorizer_.settings()},
                        {"clusters", std::move(labels)}};
}

void TopicMap::place(const Input& input, const Sink& sink, Context& context) const {
    Reader reader(input, LabelUse::ignored, context.journal);
    require_texts(reader);
    const auto count = [&](DocumentBatch& batch) { return vectorizer_.count(batch.texts); };
    for_each_large_batch(reader, count, [&](const Records& records, SparseMatrix counts) {
        const Rows vectors = host_rows(cpu::weigh(counts, vectorizer_.weighting()));
        const SparseMatrix shares = cpu::weigh(std::move(counts), share_weighting);
        sink(records, context.coordinator.run(
                          "place", model_.placing_work(shares.nonzeros()),
                          [&](Device& device) { return model_.place(shares, vectors, device); }));
    });
}

Atlas cluster(const Input& input, const ClusterOptions& options, Context& context) {
    Reader reader(input, LabelUse::optional, context.journal);
    require_texts(reader);
    const auto forecast = [](const InputSize& size) {
        return Work{mapping_seconds_per_byte * size.bytes};
    };
    Collection collection =
        read_collection(reader, options.features, Purpose::map, forecast, context);
    Mapping mapping = make_map(collection.counts, collection.vectors, options.map, context);

    const double start = context.journal.now();
    const StringList& vocabulary = collection.vectorizer.value().terms();
    std::vector<ClusterSummary> clusters;
    std::vector<UnitSummary> units;
    MapQuality quality;
    const std::array<std::function<void()>, 4> summaries{
        [&] { units = summarise_units(mapping, vocabulary); },
        [&] { clusters = summarise_clusters(mapping, vocabulary); },
        [&] {
            quality = measure_quality(mapping.model.grid(), mapping.placements,
                                      collection.records.labels);
        },
        [&] { warn_of_repeated_ids(collection.records.ids, context.journal); }};
    parallel_for(summaries.size(), [&](std::size_t i) { summaries.at(i)(); });
    context.journal.record("label", "cpu", start);

    StringList labels;
    for (const ClusterSummary& summary : clusters) labels.push_back(summary.label);
    std::erase_if(clusters, [](const ClusterSummary& summary) { return summary.size == 0; });
    if (clusters.size() < options.map.clusters) {
        context.journal.warn(fmt::format("the documents differ enough for only {}",
                                         counted(clusters.size(), "cluster")));
    }
    return {.map = {std::move(collection.vectorizer.value()), std::move(mapping.model),
                    std::move(labels)},
            .documents = std::move(collection.records),
            .kept_fields = input.keep_fields,
            .placements = std::move(mapping.placements),
            .clusters = std::move(clusters),
            .units = std::move(units),
            .quality = quality};
}

}  // namespace lexatlas
