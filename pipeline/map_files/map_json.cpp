#include "pipeline/map_files/map_json.hpp"

#include <fmt/format.h>

#include "pipeline/map_files/placement_rows.hpp"
#include "pipeline/map_files/shared_documents.hpp"
#include "pipeline/map_files/topics.hpp"

namespace lexatlas {
namespace {

constexpr std::string_view json_opening = R"({"format":"lexatlas-map","version":1,)";

/// `members` are those that come first.
Json::Object topic_json(const MappedCollection& mapped, Naming::Address address,
                        Json::Object members) {
    const ClusterSummary& topic = mapped.atlas.levels[address.first][address.second];
    members.insert(members.end(), {{"label", topic.label},
                                   {"size", topic.size},
                                   {"terms", topic.terms},
                                   {"examples", example_ids(mapped.atlas, topic)},
                                   {"mixed", topic.mixed}});
    if (mapped.atlas.turnover) {
        const char* fate = topic.size == 0 ? "gone" : "kept";
        members.emplace_back("status", topic.previous_size ? fate : "new");
        members.emplace_back("previous_size", topic.previous_size.value_or(0));
    }
    const Naming::Topic& named = mapped.map.naming().topic(address.first, address.second);
    if (!named.name.empty()) members.emplace_back("original_label", named.label);
    if (named.split) members.emplace_back("split", true);
    return members;
}

Json cluster_json(const MappedCollection& mapped, Index id) {
    const Naming::Address cluster{mapped.atlas.tree.cluster_level(), id};
    Json::Array parts;
    for (const Naming::Address& part : parts_of(mapped.atlas, cluster))
        parts.emplace_back(topic_json(mapped, part, {{"id", parts.size()}}));
    Json::Object members = topic_json(mapped, cluster, {{"id", id}});
    members.emplace_back("subclusters", std::move(parts));
    return members;
}

void append_level(const MappedCollection& mapped, std::size_t level, std::string& text) {
    text += R"({"topics":[)";
    for (Index id = 0; id < mapped.atlas.levels[level].size(); ++id) {
        const Json parent = level == 0 ? Json() : Json(mapped.atlas.tree.parent(level, id));
        text += id == 0 ? "\n" : ",\n";
        text += Json(topic_json(mapped, {level, id}, {{"id", id}, {"parent", parent}})).dump();
    }
    text += "\n]}";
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

}  // namespace

void write_map_json(const MappedCollection& mapped, std::span<const Path> arrays,
                    OutputFile& file) {
    const Atlas& atlas = mapped.atlas;
    const std::size_t level = atlas.tree.cluster_level();
    Json::Array names;
    for (const Path& array : arrays) names.emplace_back(array.filename().string());
    file.write(fmt::format("{}\"arrays\":{},\n\"grid\":{},\n\"quality\":{},\n\"cluster_level\":{}",
                           json_opening, Json(names).dump(), atlas.grid.to_json().dump(),
                           quality_json(atlas.quality).dump(), level));
    write_list(file, "clusters", atlas.levels[level].size(),
               [&](std::size_t c, std::string& text) { text += cluster_json(mapped, c).dump(); });
    write_list(file, "levels", atlas.levels.size(),
               [&](std::size_t l, std::string& text) { append_level(mapped, l, text); });
    const std::size_t columns = atlas.grid.columns;
    write_list(file, "units", atlas.units.size(), [&](std::size_t u, std::string& text) {
        const UnitSummary& unit = atlas.units[u];
        text += fmt::format(
            R"({{"x":{},"y":{},"count":{},"cluster":{},"subcluster":{},"leaf":{},"height":{:.4f},"terms":{}}})",
            u % columns, u / columns, unit.count, unit.cluster, unit.subcluster, unit.leaf,
            unit.height, Json(unit.terms).dump());
    });
    const PlacementFormat format(mapped.map, {});
    if (mapped.shared) {
        file.write(",\n\"documents\":[");
        mapped.shared->write_items(format, file);
        file.write("\n]");
    } else {
        write_list(file, "documents", atlas.documents.size(),
                   [&](std::size_t d, std::string& text) {
                       format.append_json(atlas.documents.ids[d], atlas.placements[d], text);
                       text += '}';
                   });
    }
    file.write("}\n");
}

bool lists_array(const Path& path, const Path& array) {
    if (!is_regular_file(path)) return false;
    const FileBytes bytes(path);
    const std::string_view line = bytes.view().substr(0, bytes.view().find('\n'));
    return line.starts_with(json_opening) && line.find(array.filename().string()) != npos;
}

}  // namespace lexatlas
