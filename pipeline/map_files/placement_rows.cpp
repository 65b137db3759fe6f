#include "pipeline/map_files/placement_rows.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include "pipeline/result_rows.hpp"

namespace lexatlas {
namespace {

/// `,"name":number`, or null for `no_index`.
void append_member(std::string_view name, Index number, std::string& text) {
    const fmt::format_int digits(number);
    text.append(",\"").append(name).append("\":");
    text += number == no_index ? "null" : std::string_view(digits.data(), digits.size());
}

/// `,number`, with nothing for `no_index`.
void append_number(Index number, std::string& text) {
    text += ',';
    if (number != no_index) text += fmt::format_int(number).c_str();
}

/// `,number,name`
std::string topic_cells(Index topic, std::string_view name) {
    std::string text;
    append_number(topic, text);
    CsvRow(text += ',').text(name);
    return text;
}

}  // namespace

PlacementFormat::PlacementFormat(const TopicMap& map, Extras extras)
    : extras_(extras), grid_columns_(map.grid().columns), leaves_(map.tree().leaves() + 1) {
    const TopicTree& tree = map.tree();
    const Naming& naming = map.naming();
    const std::size_t level = naming.level_of(extras.level);
    const std::vector<std::string> cluster_names = naming.leaf_names(tree.cluster_level());
    const std::vector<std::string> names = naming.leaf_names(level);
    for (Index i = 0; auto& [cluster_cells, last_cells, last_members] : leaves_) {
        const bool known = i < tree.leaves();
        const Index leaf = known ? i++ : no_index;
        const Index topic = tree.topic_of(leaf, level);
        cluster_cells = topic_cells(tree.topic_of(leaf, tree.cluster_level()),
                                    known ? cluster_names[leaf] : "");
        append_number(leaf, last_cells);
        append_member("leaf", leaf, last_members);
        if (extras.level) {
            last_cells += topic_cells(topic, known ? names[leaf] : "");
            append_member("topic", topic, last_members);
        }
        if (extras.level || extras.names || naming.is_edited())
            last_members += R"(,"name":)" + (known ? json_string(names[leaf]) : "null");
    }
}

std::vector<std::string> PlacementFormat::columns() const {
    std::vector<std::string> names{"id", "cluster", "cluster_label", "subcluster", "unit",
                                   "x",  "y",       "fit",           "outlier"};
    if (extras_.labels) names.emplace_back("label");
    names.emplace_back("leaf");
    if (extras_.level) names.insert(names.end(), {"topic", "topic_label"});
    return names;
}

void PlacementFormat::append_json(std::string_view id, const Placement& placement,
                                  std::string& text) const {
    text.append(R"({"id":)").append(json_string(id));
    append_member("unit", placement.unit, text);
    append_member("cluster", placement.cluster, text);
    append_member("subcluster", placement.subcluster, text);
    text += R"(,"fit":)";
    text += placement.placed() ? fmt::format(FMT_COMPILE("{:.4f}"), placement.fit) : "0";
    if (placement.outlier) text += R"(,"outlier":true)";
    text += text_of(placement.leaf).last_members;
}

CsvRow PlacementFormat::append_csv(const Records& records, std::size_t d,
                                   const Placement& placement, std::string& text) const {
    CsvRow row(text);
    row.text(records.ids[d]);
    text += text_of(placement.leaf).cluster_cells;
    append_number(placement.subcluster, text);
    append_number(placement.unit, text);
    append_number(placement.placed() ? placement.unit % grid_columns_ : no_index, text);
    append_number(placement.placed() ? placement.unit / grid_columns_ : no_index, text);
    text += fmt::format(FMT_COMPILE(",{:.4f}"), placement.fit);
    text += placement.outlier ? ",yes" : ",";
    if (extras_.labels) row.text(shown_labels(records.labels[d]));
    text += text_of(placement.leaf).last_cells;
    return row;
}

PlacementWriter::PlacementWriter(OutputFile& file, const TopicMap& map,
                                 std::span<const std::string> kept_fields,
                                 PlacementFormat::Extras extras)
    : file_(file), format_(map, extras), kept_fields_(kept_fields) {
    write_header(file, format_.columns(), kept_fields);
}

void PlacementWriter::operator()(const Records& records, const Placements& placements) const {
    file_.write_items(records.size(), [&, csv = is_csv(file_)](std::size_t d, std::string& text) {
        if (csv) {
            CsvRow row = format_.append_csv(records, d, placements[d], text);
            end_csv(row, records, d, kept_fields_.size());
        } else {
            format_.append_json(records.ids[d], placements[d], text);
            end_json(records, d, kept_fields_, text);
        }
    });
}

}  // namespace lexatlas
