#include "pipeline/topic_map.hpp"

#include <fmt/format.h>

#include "core/names.hpp"
#include "core/statistics.hpp"
#include "features/collection.hpp"

namespace lexatlas {
namespace {

/// Warns if a window of the latest documents fits the map much worse than its own did.
class DriftWatch {
public:
    DriftWatch(const MapModel& model, std::string source, Journal& journal)
        : model_(model), source_(std::move(source)), journal_(journal) {}

    void add(const Placements& placements) {
        constexpr std::size_t window = 5000;
        for (const Placement& placement : placements) {
            if (warned_) return;
            fits_.push_back(placement.fit);
            if (fits_.size() == window) check();
        }
    }
    void check() {
        constexpr std::size_t fewest = 10;
        if (warned_ || fits_.size() < fewest) return;
        const float fit = median(std::exchange(fits_, {}));
        warned_ = model_.is_drift(fit);
        if (!warned_) return;
        journal_.warn(fmt::format(
            "{}: these documents are unlike those that the map was made from: their median fit is "
            "{:.2f}, where {:.2f} is usual; run `cluster` on them to see their own topics",
            source_, fit, model_.usual_fit()));
    }

private:
    const MapModel& model_;
    std::string source_;
    Journal& journal_;
    std::vector<float> fits_;
    bool warned_ = false;
};

/// Undoes the apostrophe that keeps a spreadsheet from running a name.
std::string_view unguarded(std::string_view cell) {
    return cell.starts_with('\'') && cell.find_first_of("=+-@") == 1 ? cell.substr(1) : cell;
}

}  // namespace

Rows read_vectors(const Path& path, const Featurizer* featurizer, Context& context) {
    Reader reader({.paths = {path}}, LabelUse::ignored, context.journal, context.seed);
    if (!reader.holds_vectors())
        throw Error(path.string() +
                    ": holds no vectors; --vectors takes .npy, .npz or LIBSVM data");
    return (featurizer ? read_collection(reader, *featurizer)
                       : read_collection(reader, {}, {}, context))
        .vectors;
}

void require_a_vector_each(const Path& path, std::size_t vectors, std::size_t documents) {
    if (vectors == documents) return;
    throw Error(fmt::format("{}: has {} for {}; --vectors needs one for each, in order",
                            path.string(), counted(vectors, "vector"),
                            counted(documents, "document")));
}

TopicMap TopicMap::load(const ModelReader& file) {
    if (file.kind() != kind) {
        throw Error(
            fmt::format("{}: is not a map; use `predict` with it, or make a map with `cluster`",
                        file.path().string()));
    }
    const Geometry geometry = Geometry::load(file);
    Parts parts{.featurizer = Featurizer::load(file),
                .geometry = geometry,
                .model = MapModel::load(file, geometry.distance()),
                .labels = file.strings("clusters.labels")};
    const auto& words = parts.featurizer.words();
    file.require(parts.labels.size() == parts.model.rule().clusters() &&
                     (!words || words->terms().size() == parts.model.rule().terms()),
                 "map");
    return TopicMap(std::move(parts));
}

void TopicMap::save(OutputFile& file) const {
    ModelWriter writer{std::string(kind)};
    parts_.featurizer.save(writer);
    parts_.geometry.save(writer);
    parts_.model.save(writer);
    writer.add("clusters.labels", parts_.labels);
    writer.write(file);
}

Json TopicMap::describe() const {
    return Json::Object{
        {"kind", kind},
        {"grid", grid().to_json()},
        {"distance", name_of(parts_.geometry.distance())},
        {"usual_fit", parts_.model.usual_fit()},
        {"features", featurizer().words() ? featurizer().words()->settings() : Json()},
        {"clusters", parts_.labels.items()}};
}

Rows TopicMap::points_of(const Rows& rows, const std::string& source) const {
    if (featurizer().words()) return rows;
    const std::size_t width = parts_.model.rule().terms();
    if (rows->shape().width > width) {
        throw Error(
            fmt::format("{}: has feature {}, but the map's end at {}; give it vectors like "
                        "those that it was made from",
                        source, rows->shape().width - 1, width - 1));
    }
    return host_rows(parts_.geometry.apply(widened(rows->host(), width)));
}

void TopicMap::place(const Input& input, const Path& vectors, const Sink& sink,
                     Context& context) const {
    const MapModel& model = parts_.model;
    Reader reader(input, LabelUse::ignored, context.journal, context.seed);
    DriftWatch drift(model, reader.name(), context.journal);
    const auto place_points = [&](const Records& records, const Rows& points) {
        const Placements placements =
            model.place(points, model.rule().judge(points->host()), context.coordinator);
        sink(records, placements);
        drift.add(placements);
    };
    if (vectors.empty()) {
        featurizer().stream(reader, [&](const DocumentBatch& batch, const Features& features) {
            place_points(batch.records, points_of(features.joined(), reader.name()));
        });
    } else {
        if (featurizer().words())
            throw UsageError("--vectors: this map was made from texts alone; leave the option out");
        const Rows given = read_vectors(vectors, &featurizer(), context);
        Records all;
        reader.stream([&](DocumentBatch batch) {
            return [&, records = std::move(batch.records)] { all.append(records); };
        });
        require_a_vector_each(vectors, given->shape().rows, all.size());
        place_points(all, points_of(given, vectors.string()));
    }
    drift.check();
}

void TopicMap::label(DocumentBatch& batch, const std::string& source) const {
    Matrix given = batch.vectors;
    const Rows points = points_of(host_rows(featurizer().apply(batch)), source);
    batch.vectors = std::move(given);
    batch.records.labels.clear();
    for (const Index cluster : parts_.model.rule().judge(points->host()))
        batch.records.labels.push_back(cluster == no_index ? "" : parts_.labels[cluster]);
}

void TopicMap::rename(const Path& names) {
    std::vector<std::string> labels = parts_.labels.items();
    Journal silent;
    Reader reader({.paths = {names},
                   .format = InputFormat::csv,
                   .text_fields = {"name"},
                   .id_field = "cluster",
                   .keep_fields = {"label"}},
                  LabelUse::ignored, silent, 1);
    reader.stream([&](DocumentBatch batch) {
        return [&, batch = std::move(batch)] {
            for (std::size_t row = 0; row < batch.records.size(); ++row) {
                const std::size_t cluster =
                    parse_count(trim(batch.records.ids[row])).value_or(SIZE_MAX);
                const std::string_view label = unguarded(trim(batch.records.kept[row]));
                if (cluster >= labels.size() || label != parts_.labels[cluster]) {
                    throw Error(fmt::format(
                        "{}: this map has no cluster {} labelled \"{}\"; export the names from its "
                        "own map.html",
                        names.string(), printable(batch.records.ids[row]), printable(label)));
                }
                if (const std::string_view name = unguarded(trim(batch.texts[row])); !name.empty())
                    labels[cluster] = name;
            }
        };
    });
    parts_.labels.clear();
    for (const std::string& label : labels) parts_.labels.push_back(label);
}

}  // namespace lexatlas
