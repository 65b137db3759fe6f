#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/names.hpp"
#include "core/parallel.hpp"
#include "views/map_colours.hpp"
#include "views/map_layout.hpp"
#include "views/map_views.hpp"
#include "views/pages.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t record_budget = std::size_t{14} << 20;
constexpr std::size_t text_budget = std::size_t{26} << 20;
constexpr std::size_t longest_value = 200;

Json index_json(Index value) {
    return value == no_index ? Json(-1) : Json(value);
}

/// [id, unit, leaf, fit, outlier, period, label, arrival and kept fields...], left open for the
/// text.
std::string record_json(const Atlas& atlas, Index d) {
    const Placement& at = atlas.placements[d];
    Json::Array record{atlas.documents.ids[d],
                       index_json(at.unit),
                       index_json(at.placed() ? at.leaf : no_index),
                       std::round(double{at.fit} * 1000) / 1000,
                       at.outlier ? 1 : 0,
                       index_json(atlas.timeline ? atlas.timeline->document_periods[d] : no_index)};
    if (atlas.quality.agreement)
        record.emplace_back(shown_labels(first_bytes(atlas.documents.labels[d], longest_value)));
    if (atlas.turnover) record.emplace_back(atlas.turnover->is_old[d] ? "old" : "new");
    for (std::size_t k = 0; k < atlas.kept_fields.size(); ++k)
        record.emplace_back(
            first_bytes(atlas.documents.kept[d * atlas.kept_fields.size() + k], longest_value));
    std::string json = page_json(std::move(record));
    json.pop_back();
    return json;
}

/// The documents that the page holds, with their records: the examples, and as many as fit of
/// those that the sample of texts draws.
std::pair<std::vector<Index>, std::vector<std::string>> choose_documents(const Atlas& atlas) {
    std::vector<bool> is_example(atlas.documents.size());
    for (const std::vector<ClusterSummary>& level : atlas.levels) {
        for (const ClusterSummary& topic : level) {
            for (const Index d : topic.examples) is_example[d] = true;
        }
    }
    for (const Change& change : atlas.changes) {
        for (const Index d : change.examples) is_example[d] = true;
    }
    for (unsigned halvings = atlas.texts.halvings();; ++halvings) {
        std::vector<Index> documents;
        for (Index d = 0; d < is_example.size(); ++d) {
            if (is_example[d] || TextSample::draws(d, halvings)) documents.push_back(d);
        }
        const bool can_halve = is_example.size() >> halvings > 100;
        if (documents.size() > TextSample::most_texts && can_halve) continue;
        std::vector<std::string> records(documents.size());
        parallel_for(records.size(),
                     [&](std::size_t i) { records[i] = record_json(atlas, documents[i]); });
        std::size_t bytes = 0;
        for (const std::string& record : records) bytes += record.size();
        if (bytes <= record_budget || !can_halve) return {std::move(documents), std::move(records)};
    }
}

/// The most bytes that each text may have, so that all fit.
std::size_t text_limit(const Atlas& atlas, std::span<const Index> documents) {
    std::vector<std::size_t> lengths(documents.size());
    parallel_for(lengths.size(),
                 [&](std::size_t i) { lengths[i] = atlas.texts.text_of(documents[i]).size(); });
    std::ranges::sort(lengths);
    // Escapes take some room too.
    std::size_t room = text_budget / 8 * 7;
    for (std::size_t i = 0; i < lengths.size(); room -= lengths[i++]) {
        if (lengths[i] * (lengths.size() - i) > room) return room / (lengths.size() - i);
    }
    return TextSample::longest_text;
}

std::string text_json(std::string_view text, std::size_t limit) {
    std::string_view kept = first_bytes(text, limit);
    for (;; kept = first_bytes(kept, kept.size() / 4 * 3)) {
        const bool whole = kept.size() == text.size() && text.size() + 4 < TextSample::longest_text;
        std::string json = page_json(std::string(kept) + (whole ? "" : "…"));
        if (json.size() <= limit / 7 * 8 + 16) return json;
    }
}

/// As places among the page's `documents`.
Json examples_json(std::span<const Index> examples, std::span<const Index> documents) {
    Json::Array places;
    for (const Index d : examples)
        places.emplace_back(std::ranges::lower_bound(documents, d) - documents.begin());
    return places;
}

Json level_json(const Atlas& atlas, std::size_t level, std::span<const Index> documents) {
    const std::vector<ClusterSummary>& summaries = atlas.levels[level];
    Json::Array topics;
    for (Index id = 0; id < summaries.size(); ++id) {
        const ClusterSummary& topic = summaries[id];
        topics.emplace_back(Json::Object{{"parent", index_json(atlas.tree.parent(level, id))},
                                         {"label", topic.label},
                                         {"size", topic.size},
                                         {"terms", topic.terms},
                                         {"mixed", topic.mixed},
                                         {"examples", examples_json(topic.examples, documents)},
                                         {"colour", topic.colour},
                                         {"drawn", atlas.weight_of(topic) > 0},
                                         {"isNew", atlas.turnover && !topic.previous_size}});
    }
    return topics;
}

Json trends_json(std::span<const Trend> trends) {
    Json::Array rows;
    for (const Finding& finding : findings_of(trends)) {
        const Episode& episode = *finding.episode;
        rows.emplace_back(Json::Object{{"leaf", finding.trend->leaf},
                                       {"kind", finding.kind},
                                       {"period", episode.first},
                                       {"share", episode.within.value()},
                                       {"otherwise", episode.outside.value()}});
    }
    return rows;
}

/// With sizes by leaf, which the page adds up for any topic.
Json timeline_json(const Atlas& atlas, const Timeline& timeline) {
    std::vector sizes(atlas.levels.back().size(), std::vector<Index>(timeline.periods.size()));
    for (std::size_t d = 0; d < atlas.placements.size(); ++d) {
        const Index period = timeline.document_periods[d];
        if (atlas.placements[d].placed() && period != no_index)
            ++sizes[atlas.placements[d].leaf][period];
    }
    return Json::Object{{"step", timeline.step},
                        {"periods", timeline.periods},
                        {"sizes", sizes},
                        {"endsEarly", timeline.ends_early},
                        {"trends", trends_json(atlas.trends)}};
}

/// Only those that are more than chance.
Json changes_json(const Atlas& atlas, const Turnover& turnover, std::span<const Index> documents) {
    Json::Array rows;
    for (const Change& change : atlas.changes) {
        if (change.kind == ChangeKind::steady) continue;
        rows.emplace_back(Json::Object{{"leaf", change.leaf},
                                       {"name", change.name},
                                       {"kind", name_of(change.kind)},
                                       {"before", change.before.count},
                                       {"now", change.now.count},
                                       {"arrived", change.arrived},
                                       {"expected", std::round(change.expected)},
                                       {"examples", examples_json(change.examples, documents)}});
    }
    return Json::Object{{"arrived", std::ranges::count(turnover.is_old, false)},
                        {"rows", std::move(rows)}};
}

/// As many as fit in the room of the texts, which such a map lacks.
Json planes_json(std::span<const Plane> planes) {
    Json::Array items;
    constexpr std::size_t longest_number = 24;
    for (const Plane& plane : planes) {
        if ((items.size() + 1) * plane.values.size() * longest_number > text_budget) break;
        items.emplace_back(Json::Object{{"name", plane.name}, {"values", plane.values}});
    }
    return items;
}

Json edits_json(std::span<const Edit> edits) {
    Json::Array rows;
    for (const Edit& edit : edits) {
        rows.emplace_back(Json::Object{{"level", edit.level},
                                       {"topic", edit.topic},
                                       {"label", edit.label},
                                       {"name", edit.name},
                                       {"split", edit.split},
                                       {"document", edit.document}});
    }
    return rows;
}

Json summary_json(const Atlas& atlas, std::span<const Index> documents) {
    const std::vector<Index> leaves = drawn_leaves(atlas);
    Json::Array levels;
    for (std::size_t level = 0; level < atlas.levels.size(); ++level)
        levels.push_back(level_json(atlas, level, documents));
    Json::Array units;
    for (const UnitSummary& unit : atlas.units) {
        units.emplace_back(Json::Array{leaves[units.size()], unit.count,
                                       std::round(unit.height * 1e5) / 1e5, unit.terms});
    }
    std::vector<std::string> fields = atlas.kept_fields;
    if (atlas.turnover) fields.insert(fields.begin(), "arrival");
    if (atlas.quality.agreement) fields.insert(fields.begin(), "label");
    return Json::Object{
        {"title", atlas.title},
        {"total", atlas.documents.size()},
        {"hasText", !atlas.texts.documents().empty()},
        {"grid", atlas.grid.to_json()},
        {"palette", Json::Array(region_palette.begin(), region_palette.end())},
        {"levels", std::move(levels)},
        {"clusterLevel", atlas.tree.cluster_level()},
        {"units", std::move(units)},
        {"fields", fields},
        {"planes", planes_json(atlas.planes)},
        {"visiting", atlas.visiting},
        {"changes", atlas.turnover ? changes_json(atlas, *atlas.turnover, documents) : Json()},
        {"edits", edits_json(atlas.edits)},
        {"timeline", atlas.timeline ? timeline_json(atlas, *atlas.timeline) : Json()}};
}

}  // namespace

void write_map_page(const Atlas& atlas, OutputFile& file) {
    const auto chosen = choose_documents(atlas);
    const std::vector<Index>& documents = chosen.first;
    const std::size_t limit = text_limit(atlas, documents);
    write_page(map_page, file, [&] {
        file.write(fmt::format(R"({{"summary":{},"documents":[)",
                               page_json(summary_json(atlas, documents))));
        file.write_items(documents.size(), [&](std::size_t i, std::string& text) {
            text += fmt::format("{}\n{},{}]", i == 0 ? "" : ",", chosen.second[i],
                                text_json(atlas.texts.text_of(documents[i]), limit));
        });
        file.write("]}");
    });
}

}  // namespace lexatlas
