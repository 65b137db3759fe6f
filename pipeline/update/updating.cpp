#include "pipeline/update/updating.hpp"

#include <fmt/format.h>

#include "core/statistics.hpp"
#include "pipeline/fields.hpp"
#include "pipeline/meaning_clusters.hpp"
#include "pipeline/named_collection.hpp"
#include "pipeline/update/sighting.hpp"
#include "som/update/remapping.hpp"
#include "som/update/revision.hpp"

namespace lexatlas {
namespace {

Reader open_reader(const TopicMap& map, Input& input, const Presentation& presentation,
                   Context& context) {
    keep_field(presentation.time_field, input);
    input.blank_placeholders = true;
    return {map.featurizer().with_fields(input), LabelUse::optional, context.journal, context.seed};
}

/// Of the distinct documents.
Placements place_as_before(const MapModel& model, const Sighting::View& view, Context& context) {
    return model.place(view.points.vectors.own, model.rule().judge(view.features),
                       context.coordinator);
}

void require_common_ground(const EarlierMap& earlier, const RollCall& call,
                           const Placements& placements, const std::string& source) {
    constexpr double by_chance = 0.02;
    std::vector<float> fits(placements.size());
    std::ranges::transform(placements, fits.begin(), &Placement::fit);
    const bool unlike = earlier.map.parts().model.is_drift(median(std::move(fits)));
    const bool has_roll = !earlier.memory().roll.empty();
    if (call.overlap() > by_chance && (has_roll || !unlike)) return;
    throw Error(fmt::format(
        "{}: has no documents in common with the map{}", source,
        unlike
            ? ", and they are unlike its own. If their text is in other columns, name those with "
              "--text-field; if they are another collection, run `cluster` on them"
            : ". `update` takes the old documents and the new together, with their text from "
              "the same columns; for the new ones alone, use `place`"));
}

/// A cluster is gone once its own documents have left, unless enough others have come.
std::vector<bool> survivors(const Placements& before, const std::vector<bool>& is_old,
                            std::span<const std::size_t> sizes) {
    std::vector<bool> lives(sizes.size());
    std::vector<std::size_t> counts(sizes.size());
    for (std::size_t d = 0; d < before.size(); ++d) {
        const Index cluster = before[d].cluster;
        if (cluster != no_index && (is_old[d] || 10 * ++counts[cluster] > sizes[cluster]))
            lives[cluster] = true;
    }
    return lives;
}

/// `before` and `is_old` are per distinct document.
Judged revise(const EarlierMap& earlier, const Features& documents, const Placements& before,
              const std::vector<bool>& is_old, std::vector<bool> lives, Context& context) {
    const std::vector<Index> drawn = rows_to_learn_from(before.size(), lives.size());
    Succession succession{.lives = std::move(lives)};
    for (const Index d : drawn) {
        const Index cluster = before[d].cluster;
        succession.verdicts.push_back(cluster != no_index && succession.lives[cluster] ? cluster
                                                                                       : no_index);
        succession.is_old.push_back(is_old[d]);
    }
    const Features sample = drawn.size() == before.size() ? documents : documents.select(drawn);
    const ClusterRule& rule = earlier.map.parts().model.rule();
    const std::optional<float> prior =
        earlier.recipe().free_count ? rule.prior() : rule.prior().value_or(0);
    const auto method = [&] {
        if (rule.meaning_columns() > 0)
            return meaning_method(sample, rule.clusters(), prior, context);
        if (rule.is_by_centroids())
            return point_method(sample.joined(), earlier.map.geometry().distance(), context);
        return word_method(host_rows(sparse_copy(sample.joined()->host())), prior, context);
    }();
    Judged judged{.rule = revise_clusters(sample, succession, *method, context.seed)};
    judged.clusters = judged.rule.judge(documents);
    return judged;
}

}  // namespace

Successor update(const EarlierMap& earlier, Input input, const UpdateOptions& options,
                 Context& context) {
    const MapModel& model = earlier.map.parts().model;
    Recipe recipe = Recipe::of(input, options.presentation);
    recipe.free_count = earlier.recipe().free_count;
    Reader reader = open_reader(earlier.map, input, options.presentation, context);
    Sighting sighting(earlier.map, reader, options.meaning, context);
    Atlas atlas = begin_atlas(sighting.records(), input, options.presentation, context.journal);

    Sighting::View view = sighting.as_before();
    Placements before = place_as_before(model, view, context);
    const Copies copies = view.points.copies;
    const RollCall call(earlier, sighting.records().ids, view.points,
                        copies.for_each_document(before), context.team);
    require_common_ground(earlier, call, before, reader.name());
    if (earlier.memory().roll.empty()) {
        context.journal.warn(
            "this model does not record its documents, so the earlier sizes are guesses and new "
            "topics may be missed; update it in its folder, beside its map.json");
    }
    const Turnover& turnover = atlas.turnover.emplace(call.turnover());
    const Lineage lineage = call.lineage();
    NamesFile names = call.names_now(sighting.records().ids, context.journal);

    Mapping mapping = [&] {
        if (call.is_unchanged()) {
            model.flag_outliers(before, copies.repeats());
            return Mapping{.model = model, .placements = copies.for_each_document(before)};
        }
        std::vector<bool> is_old(before.size());
        for (std::size_t d = 0; d < turnover.is_old.size(); ++d) {
            if (turnover.is_old[d]) is_old[copies.kinds()[d]] = true;
        }
        view = sighting.afresh(is_old);
        Judged judged =
            revise(earlier, view.features, before, is_old,
                   survivors(before, is_old, lineage.sizes[model.tree().cluster_level()]), context);
        return remake_map(view.points.vectors.own, copies, std::move(judged), reader.has_text(),
                          model, before, context);
    }();
    Collection collection = std::move(sighting).collection_for(view.points);
    return {.mapped = finish_map(std::move(atlas), std::move(mapping), std::move(view.points),
                                 std::move(collection), std::move(recipe), lineage, context),
            .names = std::move(names)};
}

MappedCollection visit(const EarlierMap& earlier, Input input, const UpdateOptions& options,
                       Context& context) {
    const TopicMap& map = earlier.map;
    const MapModel& model = map.parts().model;
    Reader reader = open_reader(map, input, options.presentation, context);
    Sighting sighting(map, reader, options.meaning, context);
    Atlas atlas = begin_atlas(sighting.records(), input, options.presentation, context.journal);
    atlas.visiting = true;

    Sighting::View view = sighting.as_before();
    Placements placements =
        view.points.copies.for_each_document(place_as_before(model, view, context));
    map.watch_for_drift(placements, reader.name(), context.journal);
    Lineage lineage =
        RollCall(earlier, sighting.records().ids, view.points, placements, context.team).lineage();
    // With no roll, any topic may have had documents.
    for (std::vector<std::size_t>& sizes : lineage.sizes) {
        if (earlier.memory().roll.empty()) std::ranges::fill(sizes, 1);
    }
    map.move(sighting.records().ids, placements, context.journal);

    Collection collection = std::move(sighting).collection_for(view.points);
    MappedCollection mapped =
        finish_map(std::move(atlas), {.model = model, .placements = std::move(placements)},
                   std::move(view.points), std::move(collection),
                   {.presentation = options.presentation}, lineage, context);
    // Its moves are made, and are of the map's own documents.
    NamesFile names = map.naming().file();
    for (Edit& edit : names.edits) edit.document.clear();
    rename(mapped, names, context.journal);
    return mapped;
}

}  // namespace lexatlas
