#include "pipeline/map_folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "pipeline/result_rows.hpp"
#include "views/text_table.hpp"

namespace lexatlas {
namespace {

std::vector<std::string> example_ids(const Atlas& atlas, const ClusterSummary& cluster) {
    std::vector<std::string> ids;
    ids.reserve(cluster.examples.size());
    for (const Index d : cluster.examples) ids.emplace_back(atlas.documents.ids[d]);
    return ids;
}

double share_of(const Atlas& atlas, const ClusterSummary& cluster) {
    return static_cast<double>(cluster.size) / static_cast<double>(atlas.documents.size());
}

Json quality_json(const MapQuality& quality) {
    Json::Object members{{"quantization_error", quality.quantization_error},
                         {"topographic_error", quality.topographic_error}};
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
                    atlas.map.describe()["grid"].dump(), quality_json(atlas.quality).dump()));
    write_list(file, "clusters", atlas.clusters.size(), [&](std::size_t c, std::string& text) {
        const ClusterSummary& cluster = atlas.clusters[c];
        text += Json(Json::Object{{"id", c},
                                  {"label", cluster.label},
                                  {"size", cluster.size},
                                  {"terms", cluster.terms},
                                  {"examples", example_ids(atlas, cluster)}})
                    .dump();
    });
    const std::size_t columns = atlas.map.grid().columns;
    write_list(file, "units", atlas.units.size(), [&](std::size_t u, std::string& text) {
        const UnitSummary& unit = atlas.units[u];
        text += fmt::format(
            R"({{"x":{},"y":{},"count":{},"cluster":{},"height":{:.4f},"terms":{}}})", u % columns,
            u / columns, unit.count, unit.cluster, unit.height, Json(unit.terms).dump());
    });
    write_list(file, "documents", atlas.documents.size(), [&](std::size_t d, std::string& text) {
        append_placement_json(atlas.documents.ids[d], atlas.placements, d, text);
        text += '}';
    });
    file.write("}\n");
}

void write_clusters(const Atlas& atlas, OutputFile& file) {
    std::string text = fmt::format("{}cluster,label,size,share,terms,examples\n", byte_order_mark);
    for (Index c = 0; c < atlas.clusters.size(); ++c) {
        const ClusterSummary& cluster = atlas.clusters[c];
        CsvRow(text)
            .number(c)
            .text(cluster.label)
            .number(static_cast<double>(cluster.size))
            .number(share_of(atlas, cluster))
            .text(fmt::format("{}", fmt::join(cluster.terms, ", ")))
            .text(fmt::format("{}", fmt::join(example_ids(atlas, cluster), ", ")))
            .end();
    }
    file.write(text);
}

}  // namespace

MapFolder::MapFolder(const Path& folder, std::span<const Path> inputs)
    : json_(folder / "map.json", inputs),
      documents_(folder / "documents.csv", inputs),
      clusters_(folder / "clusters.csv", inputs),
      model_(folder / "map.model", inputs) {}

void MapFolder::write(const Atlas& atlas) {
    write_clusters(atlas, clusters_);
    const std::array<std::function<void()>, 3> large{
        [&] { write_json(atlas, json_); }, [&] { atlas.map.save(model_); },
        [&] {
            PlacementWriter(documents_, atlas.map, atlas.kept_fields,
                            atlas.quality.agreement.has_value())(atlas.documents, atlas.placements);
        }};
    parallel_for(large.size(), [&](std::size_t i) { large.at(i)(); });
    for (OutputFile* file : {&model_, &documents_, &clusters_, &json_}) file->commit();
}

std::string cluster_table(const Atlas& atlas) {
    constexpr std::size_t shown_terms = 7;
    std::vector<TextRow> rows{{"cluster", "size", "share", "terms"}};
    for (std::size_t c = 0; c < atlas.clusters.size(); ++c) {
        const ClusterSummary& cluster = atlas.clusters[c];
        const auto terms =
            std::span(cluster.terms).first(std::min(shown_terms, cluster.terms.size()));
        rows.push_back({std::to_string(c), fmt::format("{}", fmt::group_digits(cluster.size)),
                        fmt::format("{:.1f}%", 100 * share_of(atlas, cluster)),
                        terms.empty() ? cluster.label : fmt::format("{}", fmt::join(terms, ", "))});
    }
    std::string text = text_table(rows, ">>><");
    if (const auto& agreement = atlas.quality.agreement) {
        text += fmt::format("\nAgainst the documents' own labels: NMI {:.3f}, purity {:.3f}\n",
                            agreement->nmi, agreement->purity);
    }
    return text;
}

}  // namespace lexatlas
