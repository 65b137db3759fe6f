#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "views/map_layout.hpp"
#include "views/map_views.hpp"
#include "views/pages.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t record_budget = std::size_t{14} << 20;
constexpr std::size_t text_budget = std::size_t{26} << 20;
constexpr std::size_t longest_value = 200;

/// [id, unit, cluster, subcluster, fit, outlier, period, label and kept fields...], left open for
/// the text.
std::string record_json(const Atlas& atlas, Index d) {
    const Placement& at = atlas.placements[d];
    const auto number = [](Index value) { return value == no_index ? Json(-1) : Json(value); };
    Json::Array record{atlas.documents.ids[d],
                       number(at.unit),
                       number(at.cluster),
                       number(at.subcluster),
                       std::round(double{at.fit} * 1000) / 1000,
                       at.outlier ? 1 : 0,
                       number(atlas.timeline ? atlas.timeline->document_periods[d] : no_index)};
    if (atlas.quality.agreement)
        record.emplace_back(shown_labels(first_bytes(atlas.documents.labels[d], longest_value)));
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
    for (const ClusterSummary& cluster : atlas.clusters) {
        for (const Index d : cluster.examples) is_example[d] = true;
        for (const ClusterSummary& part : cluster.subclusters) {
            for (const Index d : part.examples) is_example[d] = true;
        }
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

Json cluster_json(const ClusterSummary& cluster, const Anchor& anchor,
                  std::span<const Index> documents, Json::Object more = {}) {
    Json::Array examples;
    for (const Index d : cluster.examples)
        examples.emplace_back(std::ranges::lower_bound(documents, d) - documents.begin());
    more.insert(more.end(), {{"label", cluster.label},
                             {"size", cluster.size},
                             {"terms", cluster.terms},
                             {"examples", std::move(examples)},
                             {"x", anchor.centre.x},
                             {"y", anchor.centre.y},
                             {"area", anchor.area}});
    return more;
}

Json summary_json(const Atlas& atlas, std::span<const Index> documents) {
    const MapLayout layout = lay_out(atlas);
    Json::Array clusters;
    for (const RegionLayout& region : layout.regions) {
        const ClusterSummary& cluster = atlas.clusters[clusters.size()];
        Json::Array parts;
        for (const Anchor& anchor : region.subclusters)
            parts.push_back(cluster_json(cluster.subclusters[parts.size()], anchor, documents));
        clusters.push_back(cluster_json(cluster, region.anchor, documents,
                                        {{"colour", region.colour}, {"parts", std::move(parts)}}));
    }
    Json::Array units;
    for (const UnitSummary& unit : atlas.units) {
        const UnitSummary& drawn = atlas.units[layout.drawn_as[units.size()]];
        units.emplace_back(Json::Array{drawn.cluster, drawn.subcluster, unit.count,
                                       std::round(unit.height * 1e5) / 1e5, unit.terms});
    }
    std::vector<std::string> fields = atlas.kept_fields;
    if (atlas.quality.agreement) fields.insert(fields.begin(), "label");
    Json timeline;
    if (atlas.timeline)
        timeline = Json::Object{{"step", atlas.timeline->step},
                                {"periods", atlas.timeline->periods},
                                {"sizes", atlas.timeline->sizes}};
    return Json::Object{{"title", atlas.title},
                        {"total", atlas.documents.size()},
                        {"hasText", !atlas.texts.documents().empty()},
                        {"grid", atlas.grid.to_json()},
                        {"clusters", std::move(clusters)},
                        {"units", std::move(units)},
                        {"fields", fields},
                        {"timeline", std::move(timeline)}};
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
