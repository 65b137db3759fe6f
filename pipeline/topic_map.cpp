#include "pipeline/topic_map.hpp"

#include <fmt/format.h>

#include "core/names.hpp"
#include "core/statistics.hpp"
#include "features/given_vectors.hpp"
#include "pipeline/meaning_clusters.hpp"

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

std::string labels_key(const TopicTree& tree, std::size_t level) {
    return level == tree.cluster_level() ? "clusters.labels"
                                         : fmt::format("levels.{}.labels", level);
}

/// Undoes the apostrophe that keeps a spreadsheet from running a name.
std::string_view unguarded(std::string_view cell) {
    return cell.starts_with('\'') && cell.find_first_of("=+-@") == 1 ? cell.substr(1) : cell;
}

}  // namespace

TopicMap TopicMap::load(const ModelReader& file) {
    if (file.kind() != kind) {
        throw Error(
            fmt::format("{}: is not a map; use `predict` with it, or make a map with `cluster`",
                        file.path().string()));
    }
    const Geometry geometry = Geometry::load(file);
    Parts parts{.featurizer = Featurizer::load(file),
                .geometry = geometry,
                .model = MapModel::load(file, geometry.distance())};
    const TopicTree& tree = parts.model.tree();
    for (std::size_t level = 0; level < tree.levels(); ++level) {
        parts.labels.push_back(file.strings(labels_key(tree, level)));
        file.require(parts.labels.back().size() == tree.topics(level), "map");
    }
    const auto& words = parts.featurizer.words();
    const auto& meaning = parts.featurizer.meaning();
    if (meaning) parts.projection = Projection::load(file, meaning->width());
    const std::size_t columns = meaning ? parts.projection.columns() : 0;
    file.require(
        parts.model.rule().meaning_columns() == columns &&
            (!meaning || parts.model.width() == std::min(columns, MeaningView::unit_columns)),
        "projection");
    file.require(!words || words->terms().size() == parts.model.rule().terms(), "map");
    return TopicMap(std::move(parts));
}

void TopicMap::save(OutputFile& file) const {
    ModelWriter writer{std::string(kind)};
    parts_.featurizer.save(writer);
    parts_.geometry.save(writer);
    if (featurizer().meaning()) parts_.projection.save(writer);
    parts_.model.save(writer);
    for (std::size_t level = 0; level < tree().levels(); ++level)
        writer.add(labels_key(tree(), level), parts_.labels[level]);
    writer.write(file);
}

Json TopicMap::describe() const {
    return Json::Object{
        {"kind", kind},
        {"grid", grid().to_json()},
        {"distance", name_of(parts_.geometry.distance())},
        {"usual_fit", parts_.model.usual_fit()},
        {"features", featurizer().words() ? featurizer().words()->settings() : Json()},
        {"meaning", featurizer().meaning() ? featurizer().meaning()->settings() : Json()},
        {"clusters", cluster_labels().items()}};
}

Rows TopicMap::points_of(const Rows& rows, const std::string& source) const {
    if (featurizer().words()) return rows;
    const std::size_t width = parts_.model.width();
    if (rows->shape().width > width) {
        throw Error(
            fmt::format("{}: has feature {}, but the map's end at {}; give it vectors like "
                        "those that it was made from",
                        source, rows->shape().width - 1, width - 1));
    }
    return host_rows(parts_.geometry.apply(widened(rows->host(), width)));
}

void TopicMap::judge(Reader& reader, const MeaningOptions& given, const Judge& take,
                     Context& context) const {
    const ClusterRule& rule = parts_.model.rule();
    const auto& meaning = featurizer().meaning();
    const auto judge_batch = [&](const DocumentBatch& batch, const Features& features) {
        if (meaning) {
            MeaningView view = MeaningView::of(features, parts_.projection);
            take(batch.records, host_rows(Geometry().apply(std::move(view.point))),
                 rule.judge(view.for_rule));
        } else {
            const Rows points = points_of(features.joined(), reader.name());
            take(batch.records, points, rule.judge(Features::of(points)));
        }
    };
    if (meaning && !meaning->has_encoder() && reader.holds_vectors()) {
        const auto with_no_words = [&](const DocumentBatch& batch, const Features& features) {
            const Rows vectors = features.joined();
            meaning->require_fits(*vectors, reader.name());
            const DenseMatrix rows =
                VectorSource(vectors, meaning->width()).vectors_of(sequence(features.rows()));
            judge_batch(batch, {.dense = host_rows(meaning->apply(rows))});
        };
        Featurizer(meaning->width() - 1).stream(reader, {}, with_no_words, context);
    } else if (featurizer().words() || !given.has_vectors()) {
        featurizer().stream(reader, given, judge_batch, context);
    } else {
        const GivenVectors vectors = GivenVectors::read(given.vectors, &featurizer(), context);
        Records all;
        reader.stream([&](DocumentBatch batch) {
            return [&, records = std::move(batch.records)] { all.append(records); };
        });
        vectors.require_one_each(all.size());
        const Rows points = points_of(vectors.rows, vectors.name);
        take(all, points, rule.judge(Features::of(points)));
    }
}

void TopicMap::place(const Input& input, const MeaningOptions& given, const Sink& sink,
                     Context& context) const {
    Reader reader(input, LabelUse::ignored, context.journal, context.seed);
    DriftWatch drift(parts_.model, reader.name(), context.journal);
    const auto place_points = [&](const Records& records, const Rows& points,
                                  std::span<const Index> clusters) {
        const Placements placements = parts_.model.place(points, clusters, context.coordinator);
        sink(records, placements);
        drift.add(placements);
    };
    judge(reader, given, place_points, context);
    drift.check();
}

StringList TopicMap::labels_of(const Input& input, const MeaningOptions& given,
                               Context& context) const {
    Reader reader(input, LabelUse::ignored, context.journal, context.seed);
    StringList labels;
    const auto name = [&](const Records&, const Rows&, std::span<const Index> clusters) {
        for (const Index c : clusters) labels.push_back(c == no_index ? "" : cluster_labels()[c]);
    };
    judge(reader, given, name, context);
    return labels;
}

void TopicMap::label(DocumentBatch& batch, const std::string& source) const {
    Matrix given = batch.vectors;
    const Rows points = points_of(host_rows(featurizer().apply(batch)), source);
    batch.vectors = std::move(given);
    batch.records.labels.clear();
    for (const Index cluster : parts_.model.rule().judge(Features::of(points)))
        batch.records.labels.push_back(cluster == no_index ? "" : cluster_labels()[cluster]);
}

void TopicMap::rename(const Path& names) {
    std::vector<std::string> labels = cluster_labels().items();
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
                if (cluster >= labels.size() || label != cluster_labels()[cluster]) {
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
    StringList& own = parts_.labels[tree().cluster_level()];
    own.clear();
    for (const std::string& label : labels) own.push_back(label);
}

}  // namespace lexatlas
