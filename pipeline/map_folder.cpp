#include "pipeline/map_folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/statistics.hpp"
#include "pipeline/result_rows.hpp"
#include "views/map_views.hpp"

namespace lexatlas {
namespace {

std::vector<std::string> example_ids(const Atlas& atlas, const ClusterSummary& cluster) {
    std::vector<std::string> ids;
    ids.reserve(cluster.examples.size());
    for (const Index d : cluster.examples) ids.emplace_back(atlas.documents.ids[d]);
    return ids;
}

Json cluster_json(const Atlas& atlas, const ClusterSummary& cluster, std::size_t id) {
    Json::Object members{{"id", id},
                         {"label", cluster.label},
                         {"size", cluster.size},
                         {"terms", cluster.terms},
                         {"examples", example_ids(atlas, cluster)}};
    Json::Array parts;
    for (const ClusterSummary& part : cluster.subclusters)
        parts.push_back(cluster_json(atlas, part, parts.size()));
    if (!parts.empty()) members.emplace_back("subclusters", std::move(parts));
    return members;
}

Json quality_json(const MapQuality& quality) {
    Json::Object members{{"quantization_error", quality.quantization_error},
                         {"topographic_error", quality.topographic_error},
                         {"region_agreement", quality.region_agreement}};
    if (quality.agreement) {
        members.emplace_back("nmi", quality.agreement->nmi);
        members.emplace_back("purity", quality.agreement->purity);
    }
    return members;
}

/// One item a line, so that the file can be read with grep and diff.
void write_list(OutputFile& file, std::string_view name, std::size_t count,
                const std::function<void(std::size_t, std::string&)>& append_item) {
    file.write(fmt::format(",\n\"{}\":[", name));
    file.write_items(count, [&](std::size_t i, std::string& text) {
        text += i == 0 ? "\n" : ",\n";
        append_item(i, text);
    });
    file.write("\n]");
}

void write_json(const Atlas& atlas, OutputFile& file) {
    file.write(
        fmt::format("{{\"format\":\"lexatlas-map\",\"version\":1,\n\"grid\":{},\n\"quality\":{}",
                    atlas.grid.to_json().dump(), quality_json(atlas.quality).dump()));
    write_list(file, "clusters", atlas.clusters.size(), [&](std::size_t c, std::string& text) {
        text += cluster_json(atlas, atlas.clusters[c], c).dump();
    });
    const std::size_t columns = atlas.grid.columns;
    write_list(file, "units", atlas.units.size(), [&](std::size_t u, std::string& text) {
        const UnitSummary& unit = atlas.units[u];
        text += fmt::format(
            R"({{"x":{},"y":{},"count":{},"cluster":{},"subcluster":{},"height":{:.4f},"terms":{}}})",
            u % columns, u / columns, unit.count, unit.cluster, unit.subcluster, unit.height,
            Json(unit.terms).dump());
    });
    write_list(file, "documents", atlas.documents.size(), [&](std::size_t d, std::string& text) {
        append_placement_json(atlas.documents.ids[d], atlas.placements[d], text);
        text += '}';
    });
    file.write("}\n");
}

void write_clusters(const Atlas& atlas, OutputFile& file) {
    std::string text =
        fmt::format("{}cluster,label,size,share,terms,examples,subclusters\n", byte_order_mark);
    for (Index c = 0; c < atlas.clusters.size(); ++c) {
        const ClusterSummary& cluster = atlas.clusters[c];
        std::vector<std::string> parts;
        parts.reserve(cluster.subclusters.size());
        for (const ClusterSummary& part : cluster.subclusters) parts.push_back(part.label);
        CsvRow(text)
            .number(c)
            .text(cluster.label)
            .number(static_cast<double>(cluster.size))
            .number(ratio(cluster.size, atlas.documents.size()))
            .text(fmt::format("{}", fmt::join(cluster.terms, ", ")))
            .text(fmt::format("{}", fmt::join(example_ids(atlas, cluster), ", ")))
            .text(fmt::format("{}", fmt::join(parts, "; ")))
            .end();
    }
    file.write(text);
}

constexpr std::string_view timeline_header = "period,cluster,label,size\n";

void write_timeline(const Atlas& atlas, const Timeline& timeline, OutputFile& file) {
    std::string text = fmt::format("{}{}", byte_order_mark, timeline_header);
    for (std::size_t period = 0; period < timeline.periods.size(); ++period) {
        for (Index c = 0; c < atlas.clusters.size(); ++c) {
            CsvRow(text)
                .text(timeline.periods[period])
                .number(c)
                .text(atlas.clusters[c].label)
                .number(static_cast<double>(timeline.sizes[c][period]))
                .end();
        }
    }
    file.write(text);
}

void remove_if_a_timeline(const Path& path) {
    if (is_regular_file(path) &&
        FileBytes(path).view().starts_with(fmt::format("{}{}", byte_order_mark, timeline_header)))
        remove(path);
}

}  // namespace

MapFolder::MapFolder(const Path& folder, JobFiles& files)
    : json_(files.writes(folder / "map.json")),
      documents_(files.writes(folder / "documents.csv")),
      clusters_(files.writes(folder / "clusters.csv")),
      model_(files.writes(folder / "map.model")),
      page_(files.writes(folder / "map.html")),
      picture_(files.writes(folder / "map.svg")),
      timeline_(files.writes(folder / "timeline.csv")) {}

void MapFolder::write(const MappedCollection& mapped) const {
    const Atlas& atlas = mapped.atlas;
    write_clusters(atlas, clusters_);
    if (atlas.timeline) write_timeline(atlas, *atlas.timeline, timeline_);
    in_parallel({[&] { write_json(atlas, json_); },
                 [&] {
                     PlacementWriter(documents_, mapped.map, atlas.kept_fields,
                                     {.labels = atlas.quality.agreement.has_value()})(
                         atlas.documents, atlas.placements);
                 },
                 [&] { write_map_page(atlas, page_); }, [&] { mapped.map.save(model_); },
                 [&] { picture_.write(map_picture(atlas)); }});
    for (OutputFile* file : {&model_, &documents_, &clusters_, &json_, &page_, &picture_})
        file->commit();
    if (atlas.timeline) {
        timeline_.commit();
    } else {
        remove_if_a_timeline(timeline_.path());
    }
}

}  // namespace lexatlas
