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
    const auto& fields = parts.featurizer.fields();
    file.require(!words || words->terms().size() + (fields ? fields->width() : 0) ==
                               parts.model.rule().terms(),
                 "map");
    TopicMap map(std::move(parts));
    map.remember(MapMemory::load(file, map.tree()));
    if (file.settings().find("edits"))
        map.rename(NamesFile::of_cells(file.strings("edits"), file.path().string()));
    return map;
}

void TopicMap::save(OutputFile& file) const {
    ModelWriter writer{std::string(kind)};
    parts_.featurizer.save(writer);
    parts_.geometry.save(writer);
    if (featurizer().meaning()) parts_.projection.save(writer);
    parts_.model.save(writer);
    for (std::size_t level = 0; level < tree().levels(); ++level)
        writer.add(labels_key(tree(), level), parts_.labels[level]);
    memory_.save(writer);
    const StringList edits = naming_.file().cells();
    if (!edits.empty()) {
        writer.needs_version(2);
        writer.set("edits", naming_.file().edits.size());
        writer.add("edits", edits);
    }
    writer.write(file);
}

std::vector<std::string> TopicMap::cluster_names() const {
    if (parts_.labels.empty()) return {};  // In a team, only the leader has them.
    std::vector<std::string> names(tree().clusters());
    for (Index c = 0; c < names.size(); ++c)
        names[c] = naming_.topic(tree().cluster_level(), c).shown();
    return names;
}

Json TopicMap::describe() const {
    Json::Array levels;
    for (std::size_t level = 0; level < tree().levels(); ++level)
        levels.emplace_back(tree().topics(level));
    return Json::Object{
        {"kind", kind},
        {"grid", grid().to_json()},
        {"distance", name_of(parts_.geometry.distance())},
        {"usual_fit", parts_.model.usual_fit()},
        {"features", featurizer().words() ? featurizer().words()->settings() : Json()},
        {"meaning", featurizer().meaning() ? featurizer().meaning()->settings() : Json()},
        {"feature_fields", featurizer().fields() ? Json(featurizer().fields()->names()) : Json()},
        {"topics_per_level", std::move(levels)},
        {"cluster_level", tree().cluster_level()},
        {"clusters", cluster_names()}};
}

Rows TopicMap::points_of(const Rows& rows, const std::string& source) const {
    if (featurizer().words() && !featurizer().fields()) return rows;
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
    } else if (!featurizer().takes_vectors() || !given.has_vectors()) {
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
    Input texts = featurizer().with_fields(input);
    texts.blank_placeholders = true;
    Reader reader(texts, LabelUse::ignored, context.journal, context.seed);
    DriftWatch drift(parts_.model, reader.name(), context.journal);
    Moves::Tally tally;
    const auto place_points = [&](const Records& records, const Rows& points,
                                  std::span<const Index> clusters) {
        Placements placements = parts_.model.place(points, clusters, context.coordinator);
        moves_.apply(records.ids, placements, tally);
        sink(records, placements);
        drift.add(placements);
    };
    judge(reader, given, place_points, context);
    drift.check();
    moves_.report(tally, context.journal);
}

Placements TopicMap::placements_of(const std::shared_ptr<const HeldDocuments>& documents,
                                   const std::string& source, const Input& vectors,
                                   Context& context) const {
    Placements all;
    const auto add = [&](const Records&, const Rows& points, std::span<const Index> clusters) {
        const Placements some = parts_.model.place(points, clusters, context.coordinator);
        all.insert(all.end(), some.begin(), some.end());
    };
    if (!featurizer().takes_vectors() || !documents->texts.empty()) {
        const auto& meaning = featurizer().meaning();
        const bool takes_vectors = meaning ? !meaning->has_encoder() : featurizer().takes_vectors();
        Reader reader(featurizer().with_fields({.held = documents, .blank_placeholders = true}),
                      LabelUse::ignored, context.journal, context.seed);
        judge(reader, {.vectors = takes_vectors ? vectors : Input()}, add, context);
    } else {
        // A reader would want them as wide as the map's, which LIBSVM data need not be.
        const Rows points =
            points_of(featurizer().apply(host_rows(Matrix(documents->vectors))), source);
        add({}, points, parts_.model.rule().judge(Features::of(points)));
    }
    move(documents->records.ids, all, context.journal);
    return all;
}

void TopicMap::watch_for_drift(const Placements& placements, const std::string& source,
                               Journal& journal) const {
    DriftWatch drift(parts_.model, source, journal);
    drift.add(placements);
    drift.check();
}

void TopicMap::rename(const NamesFile& file) {
    Naming named = naming_.with(file);
    moves_ = Moves(named.file(), tree(), memory_.marks, !featurizer().meaning());
    naming_ = std::move(named);
}

void TopicMap::move(const StringList& ids, Placements& placements, Journal& journal) const {
    Moves::Tally tally;
    moves_.apply(ids, placements, tally);
    moves_.report(tally, journal);
}

}  // namespace lexatlas
