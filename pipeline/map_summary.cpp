#include "pipeline/map_summary.hpp"

#include <fmt/format.h>

#include "core/collectives.hpp"
#include "pipeline/fields.hpp"
#include "pipeline/map_files/codebook.hpp"
#include "pipeline/map_files/shared_documents.hpp"
#include "pipeline/stocktaking.hpp"
#include "pipeline/table_map.hpp"
#include "som/describe/terms.hpp"
#include "som/map/learner.hpp"
#include "views/map_views.hpp"

namespace lexatlas {
namespace {

/// With no folders in it, since the page may be shared.
std::string title_of(std::span<const Path> paths) {
    if (paths.empty() || paths.front() == "-") return {};
    const std::string name =
        (absolute(paths.front()) / "").lexically_normal().parent_path().filename().string();
    return paths.size() == 1 ? name : fmt::format("{} and {} more", name, paths.size() - 1);
}

Witnesses choose_witnesses(const Collection& collection, const Points& points, Team& team) {
    Witnesses witnesses;
    std::vector<bool> seen(points.copies.firsts().size());
    for (const Index d :
         collection.vectorizer ? collection.texts.documents() : points.copies.firsts()) {
        if (!seen[points.copies.kinds()[d]]) witnesses.documents.push_back(d);
        seen[points.copies.kinds()[d]] = true;
    }
    std::vector<Index> rows = witnesses.documents;
    if (points.words || !collection.vectorizer) {
        for (Index& row : rows) row = points.copies.kinds()[row];
        witnesses.vectors =
            (points.words ? *points.words : points.vectors).gather(std::move(rows), team);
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

/// Fills in the topics, units and quality. `of_words`: whether the map's vectors are the texts'
/// terms.
void summarise(const Mapping& mapping, const Collection& collection, Witnesses witnesses,
               bool of_words, std::span<const StringList> labels, Atlas& atlas, Context& context) {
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
        work_together({[&] {
                           atlas.levels =
                               summarise_levels(mapping.placements, atlas.tree, witnesses, labels);
                       },
                       [&] {
                           if (!wording) return;
                           terms = of_words ? unit_terms(mapping.model.codebook(), *wording)
                                            : unit_terms(word_codebook(mapping, witnesses,
                                                                       context.coordinator.cpu()),
                                                         *wording);
                       }});
    };
    work_together({measure, label});
    for (std::size_t unit = 0; unit < terms.size(); ++unit)
        atlas.units[unit].terms = std::move(terms[unit]);
    context.journal.record("label", "cpu", start);
}

/// Gives the topics their earlier sizes, and stops listing the last ones if they have nothing to
/// show and no listed child. Returns all their labels.
std::vector<StringList> list_topics(const Lineage& lineage, Atlas& atlas) {
    std::vector<StringList> labels(atlas.levels.size());
    std::size_t parents = 0;
    for (std::size_t level = labels.size(); level-- > 0;) {
        std::vector<ClusterSummary>& topics = atlas.levels[level];
        for (Index id = 0; id < topics.size(); ++id) {
            labels[level].push_back(topics[id].label);
            if (level >= lineage.sizes.size() || id >= lineage.sizes[level].size()) continue;
            topics[id].previous_size = lineage.sizes[level][id];
            topics[id].departed = lineage.departed[level][id];
        }
        while (topics.size() > parents &&
               topics.back().size + topics.back().previous_size.value_or(0) == 0)
            topics.pop_back();
        parents = 0;
        for (Index id = 0; level > 0 && id < topics.size(); ++id)
            parents = std::max<std::size_t>(parents, atlas.tree.parent(level, id) + 1);
    }
    return labels;
}

MapMemory memory_of(const Atlas& atlas, std::vector<Mark> marks, std::vector<std::uint64_t> hashes,
                    Recipe recipe) {
    MapMemory memory{
        .marks = std::move(marks), .roll = std::move(hashes), .recipe = std::move(recipe)};
    memory.enter(atlas.placements);
    for (const std::vector<ClusterSummary>& topics : atlas.levels) {
        memory.colours.emplace_back();
        for (const ClusterSummary& topic : topics) memory.colours.back().push_back(topic.colour);
    }
    return memory;
}

}  // namespace

std::vector<std::uint64_t> Points::hashes(Team& team) const {
    const SharedRows& rows = words ? *words : vectors;
    std::vector<std::uint64_t> distinct = hashes_of_rows(rows.own->host());
    if (!team.alone())
        distinct = collect(rows.numbers, distinct, rows.shape.rows, Audience::leader, team);
    return team.leads() ? copies.for_each_document(distinct) : distinct;
}

Atlas begin_atlas(const Records& records, const Input& input, const Presentation& presentation,
                  Journal& journal) {
    Atlas atlas{.title = title_of(input.paths), .kept_fields = input.keep_fields};
    const std::string& field = presentation.time_field;
    if (field.empty() && presentation.times.empty()) return atlas;
    if (field.empty() && presentation.times.size() != records.size()) {
        throw UsageError(fmt::format("there are times for {}, and not for {}",
                                     counted(presentation.times.size(), "document"),
                                     records.size()));
    }
    std::vector<std::optional<Time>> times =
        field.empty() ? read_times(presentation.times, records.ids, "times", journal)
                      : field_times(records, input, field, journal);
    if (const std::size_t stray = drop_stray_times(times); stray > 0) {
        journal.warn(fmt::format("the timeline leaves out {} dated decades from the rest",
                                 counted(stray, "document")));
    }
    atlas.timeline = make_timeline(times, presentation.period);
    return atlas;
}

MappedCollection finish_map(Atlas atlas, Mapping mapping, Points points, Collection collection,
                            Recipe recipe, const Lineage& lineage, Context& context) {
    Witnesses witnesses = choose_witnesses(collection, points, context.team);
    std::vector<std::uint64_t> hashes = points.hashes(context.team);
    collection.vectors = {};
    points.vectors = {};
    points.words.reset();
    if (!context.team.alone()) release_freed_memory();
    std::shared_ptr<const SharedDocuments> shared;
    if (collection.own_records) {
        shared = std::make_shared<SharedDocuments>(std::move(*collection.own_records),
                                                   mapping.placements, context.team);
    }
    std::vector<Mark> marks =
        shared ? shared->marks() : marks_of(collection.records.ids, mapping.placements);
    const std::optional<Agreement> of_all = shared ? shared->agreement() : std::nullopt;
    if (!context.team.leads())
        return {
            .map = TopicMap({.model = std::move(mapping.model)}), .atlas = {}, .shared = shared};
    atlas.grid = mapping.model.grid();
    atlas.tree = mapping.model.tree();
    summarise(mapping, collection, std::move(witnesses), points.of_words, lineage.labels, atlas,
              context);
    if (shared) atlas.quality.agreement = of_all;
    if (recipe.presentation.with_text) atlas.texts = std::move(collection.texts);
    atlas.documents = std::move(collection.records);
    atlas.placements = std::move(mapping.placements);
    if (points.featurizer.fields() && !points.featurizer.words())
        label_by_fields(*points.featurizer.fields(), lineage.labels, atlas);
    std::vector<StringList> labels = list_topics(lineage, atlas);
    colour_topics(atlas, lineage.colours);

    TopicMap map({.featurizer = std::move(points.featurizer),
                  .geometry = std::move(points.geometry),
                  .projection = std::move(points.projection),
                  .model = std::move(mapping.model),
                  .labels = std::move(labels)});
    map.remember(memory_of(atlas, std::move(marks), std::move(hashes), std::move(recipe)));
    atlas.planes = component_planes(map);
    MappedCollection mapped{.map = std::move(map), .atlas = std::move(atlas), .shared = shared};
    take_stock(mapped);
    return mapped;
}

}  // namespace lexatlas
