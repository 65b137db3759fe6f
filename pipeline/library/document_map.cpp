#include "lexatlas/document_map.hpp"

#include <fmt/format.h>

#include "core/names.hpp"
#include "corpora/io/text.hpp"
#include "pipeline/library/call.hpp"
#include "pipeline/library/settings.hpp"
#include "pipeline/map_files/codebook.hpp"
#include "pipeline/map_folder.hpp"
#include "pipeline/named_collection.hpp"
#include "pipeline/update/updating.hpp"

namespace lexatlas {
namespace {

void append(const Placements& placements, Places& places) {
    static_assert(static_cast<std::int32_t>(no_index) == -1);
    for (const Placement& placement : placements) {
        places.clusters.push_back(static_cast<std::int32_t>(placement.cluster));
        places.units.push_back(static_cast<std::int32_t>(placement.unit));
        places.fits.push_back(placement.fit);
        places.leaves.push_back(static_cast<std::int32_t>(placement.leaf));
    }
}

std::size_t count_of(Share share) {
    return static_cast<std::size_t>(share.count);
}

MapEpisode episode_of(const Episode& episode, const Timeline& timeline) {
    return {.rank = episode.rank,
            .stands_out = episode.stands_out,
            .period = timeline.periods[episode.first],
            .size = count_of(episode.within),
            .share = episode.within.value(),
            .share_otherwise = episode.outside.value()};
}

std::vector<MapExample> examples_of(const ClusterSummary& topic, const Atlas& atlas) {
    std::vector<MapExample> examples;
    examples.reserve(topic.examples.size());
    for (const Index d : topic.examples) {
        examples.push_back({.document = d,
                            .id = std::string(atlas.documents.ids[d]),
                            .text = std::string(atlas.texts.text_of(d))});
    }
    return examples;
}

}  // namespace

struct DocumentMap::State {
    MappedCollection mapped;
    /// Where `mapped` has been renamed: what it was before, from which other names start.
    std::shared_ptr<const State> unnamed{};
    Path source{};  ///< Of a loaded map.
    /// The first so many kept fields are those that the user asked for.
    std::size_t fields = 0;

    static std::shared_ptr<const State> named(const std::shared_ptr<const State>& earlier,
                                              const NamesFile& names, Journal& journal) {
        const std::shared_ptr<const State> unnamed = earlier->unnamed ? earlier->unnamed : earlier;
        State state = *unnamed;
        state.unnamed = unnamed;
        rename(state.mapped, names, journal);
        return std::make_shared<State>(std::move(state));
    }
};

DocumentMap DocumentMap::build(const Documents& documents, const MapSettings& settings,
                               const RunSettings& run) {
    DocumentMap map;
    call(documents, run, [&](Input input, Context& context) {
        input.feature_fields = settings.feature_fields;
        map.state_ = std::make_shared<State>(
            State{.mapped = cluster(input, options_of(settings, documents), context),
                  .fields = input.keep_fields.size()});
    });
    return map;
}

DocumentMap DocumentMap::load(const Path& path) {
    DocumentMap map;
    const Path model = model_path(path);
    map.state_ = std::make_shared<State>(
        State{.mapped = {.map = TopicMap::load(ModelReader(model)), .atlas = {}},
              .source = absolute(model)});
    return map;
}

void DocumentMap::save(const Path& path) const {
    OutputFile file(path);
    state_->mapped.map.save(file);
    file.commit();
}

void DocumentMap::write_folder(const Path& folder) const {
    if (state_->mapped.atlas.placements.empty())
        throw Error("a loaded map has no documents to write about; save its model instead");
    JobFiles files;
    MapFolder(folder, files, state_->fields).write(state_->mapped);
}

DocumentMap DocumentMap::renamed(const Path& names) const {
    Journal silent;
    DocumentMap map;
    map.state_ = State::named(state_, NamesFile::read(names), silent);
    return map;
}

DocumentMap DocumentMap::with_names(const std::vector<std::string>& names) const {
    const TopicMap& earlier = state_->mapped.map;
    if (names.size() != earlier.tree().clusters()) {
        throw UsageError(fmt::format("the map has {}, but {}; give one for each",
                                     counted(earlier.tree().clusters(), "cluster"),
                                     counted(names.size(), "name")));
    }
    const auto level = static_cast<Index>(cluster_level());
    NamesFile file = earlier.naming().file();
    std::erase_if(file.edits,
                  [&](const Edit& edit) { return edit.level == level && edit.document.empty(); });
    for (Index c = 0; c < names.size(); ++c) {
        const Naming::Topic& topic = earlier.naming().topic(level, c);
        file.edits.push_back({.level = level,
                              .topic = c,
                              .label = topic.label,
                              .name = std::string(trim(names[c])),
                              .split = topic.split});
        repair_utf8(file.edits.back().name);
    }
    Journal silent;
    DocumentMap map;
    map.state_ = State::named(state_, file, silent);
    return map;
}

DocumentMap DocumentMap::update(const Documents& documents, const UpdateSettings& settings,
                                const RunSettings& run) const {
    const EarlierMap earlier{.map = state_->mapped.map,
                             .recalled = recall(state_->mapped.map, state_->source)};
    DocumentMap map;
    call(documents, run, [&](Input input, Context& context) {
        UpdateOptions options{.meaning = options_of(run, documents),
                              .presentation = presentation_of(settings, documents)};
        earlier.recipe().complete(input, options.presentation);
        const std::size_t fields = input.keep_fields.size();
        auto [mapped, names] = lexatlas::update(earlier, std::move(input), options, context);
        map.state_ = std::make_shared<State>(State{.mapped = std::move(mapped), .fields = fields});
        if (!names.edits.empty()) map.state_ = State::named(map.state_, names, context.journal);
    });
    return map;
}

std::vector<MapChange> DocumentMap::changes() const {
    std::vector<MapChange> changes;
    for (const Change& change : state_->mapped.atlas.changes) {
        changes.push_back({.cluster = static_cast<std::int32_t>(change.cluster),
                           .label = change.name,
                           .change = std::string(name_of(change.kind)),
                           .status = std::string(change.status()),
                           .previous_size = count_of(change.before),
                           .size = count_of(change.now),
                           .came = change.arrived,
                           .expected = change.expected,
                           .left = change.departed,
                           .examples = {change.examples.begin(), change.examples.end()}});
    }
    return changes;
}

std::vector<MapTrend> DocumentMap::trends() const {
    const Atlas& atlas = state_->mapped.atlas;
    std::vector<MapTrend> trends;
    if (!atlas.timeline) return trends;
    for (const Trend& trend : atlas.trends) {
        trends.push_back({.cluster = static_cast<std::int32_t>(trend.cluster),
                          .label = trend.name,
                          .trend = std::string(trend.direction()),
                          .growth = episode_of(trend.growth, *atlas.timeline),
                          .burst = episode_of(trend.burst, *atlas.timeline),
                          .sizes = {trend.sizes.begin(), trend.sizes.end()}});
    }
    return trends;
}

std::vector<MapPeriod> DocumentMap::periods() const {
    const std::optional<Timeline>& timeline = state_->mapped.atlas.timeline;
    std::vector<MapPeriod> periods;
    for (std::size_t p = 0; timeline && p < timeline->periods.size(); ++p)
        periods.push_back({.start = timeline->periods[p], .incomplete = !timeline->is_complete(p)});
    return periods;
}

Places DocumentMap::place(const Documents& documents, const RunSettings& run) const {
    Places places;
    const auto collect = [&](const Records&, const Placements& some) { append(some, places); };
    call(documents, run, [&](const Input& input, Context& context) {
        state_->mapped.map.place(input, options_of(run, documents), collect, context);
    });
    return places;
}

Places DocumentMap::places() const {
    Places places;
    append(state_->mapped.atlas.placements, places);
    return places;
}

std::vector<std::string> DocumentMap::ids() const {
    return state_->mapped.atlas.documents.ids.items();
}

std::vector<std::string> DocumentMap::names() const {
    return state_->mapped.map.cluster_names();
}

std::vector<std::string> DocumentMap::feature_fields() const {
    return state_->mapped.map.featurizer().with_fields({}).feature_fields;
}

std::size_t DocumentMap::columns() const {
    return state_->mapped.map.grid().columns;
}

std::size_t DocumentMap::rows() const {
    return state_->mapped.map.grid().rows;
}

std::vector<std::vector<MapTopic>> DocumentMap::levels() const {
    const TopicMap& map = state_->mapped.map;
    const Atlas& atlas = state_->mapped.atlas;
    std::vector<std::vector<MapTopic>> levels(map.tree().levels());
    for (std::size_t level = 0; level < levels.size(); ++level) {
        for (Index id = 0; id < map.tree().topics(level); ++id) {
            const Naming::Topic& named = map.naming().topic(level, id);
            const bool listed = level < atlas.levels.size() && id < atlas.levels[level].size();
            const ClusterSummary summary = listed ? atlas.levels[level][id] : ClusterSummary();
            levels[level].push_back(
                {.parent = static_cast<std::int32_t>(map.tree().parent(level, id)),
                 .label = named.label,
                 .name = named.shown(),
                 .split = named.split,
                 .size = summary.size,
                 .terms = summary.terms,
                 .mixed = summary.mixed,
                 .examples = examples_of(summary, atlas)});
        }
    }
    return levels;
}

std::size_t DocumentMap::cluster_level() const {
    return state_->mapped.map.tree().cluster_level();
}

std::vector<std::int32_t> DocumentMap::leaf_topics(std::optional<std::size_t> level) const {
    const TopicMap& map = state_->mapped.map;
    std::vector<std::int32_t> topics(map.tree().leaves());
    for (Index leaf = 0; std::int32_t& topic : topics)
        topic =
            static_cast<std::int32_t>(map.tree().topic_of(leaf++, map.naming().level_of(level)));
    return topics;
}

std::vector<std::string> DocumentMap::leaf_names(std::optional<std::size_t> level) const {
    const Naming& naming = state_->mapped.map.naming();
    return naming.leaf_names(naming.level_of(level));
}

Vectors DocumentMap::codebook() const {
    const auto [width, offsets, columns, values] = UnitVectors::of(state_->mapped.map).weights;
    return {.width = width,
            .offsets = {offsets.begin(), offsets.end()},
            .columns = {columns.begin(), columns.end()},
            .values = {values.begin(), values.end()}};
}

std::vector<float> DocumentMap::umatrix() const {
    return UnitVectors::of(state_->mapped.map).umatrix();
}

}  // namespace lexatlas
