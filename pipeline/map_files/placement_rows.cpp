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

}  // namespace

PlacementFormat::PlacementFormat(const TopicMap& map, Extras extras)
    : extras_(extras), grid_columns_(map.grid().columns), leaves_(map.tree().leaves() + 1) {
    const TopicTree& tree = map.tree();
    const Naming& naming = map.naming();
    const std::size_t level = naming.level_of(extras.level);
    const std::vector<std::string> cluster_names = naming.leaf_names(tree.cluster_level());
    const std::vector<std::string> names = naming.leaf_names(level);
    for (Index i = 0; auto& [cluster, cluster_name, topic, topic_name, last_members] : leaves_) {
        const bool known = i < tree.leaves();
        const Index leaf = known ? i++ : no_index;
        cluster = tree.topic_of(leaf, tree.cluster_level());
        topic = tree.topic_of(leaf, level);
        if (known) {
            cluster_name = cluster_names[leaf];
            topic_name = names[leaf];
        }
        append_member("leaf", leaf, last_members);
        if (extras.level) append_member("topic", topic, last_members);
        if (extras.level || extras.names || naming.is_edited())
            last_members += R"(,"name":)" + (known ? json_string(names[leaf]) : "null");
    }
}

HeldTable PlacementFormat::columns() const {
    using enum CellType;
    HeldTable columns{{"id"},
                      {"cluster", integer},
                      {"cluster_label"},
                      {"subcluster", integer},
                      {"unit", integer},
                      {"x", integer},
                      {"y", integer},
                      {"fit", real},
                      {"outlier"}};
    if (extras_.labels) columns.emplace_back("label");
    columns.emplace_back("leaf", integer);
    if (extras_.level) columns.insert(columns.end(), {{"topic", integer}, {"topic_label"}});
    return columns;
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

void PlacementFormat::add_cells(const Records& records, std::size_t d, const Placement& placement,
                                TableRows& row) const {
    const LeafText& leaf = text_of(placement.leaf);
    row.text(records.ids[d])
        .index(leaf.cluster)
        .text(leaf.cluster_name)
        .index(placement.subcluster)
        .index(placement.unit)
        .index(placement.placed() ? placement.unit % grid_columns_ : no_index)
        .index(placement.placed() ? placement.unit / grid_columns_ : no_index)
        .text(fmt::format(FMT_COMPILE("{:.4f}"), placement.fit))
        .text(placement.outlier ? "yes" : "");
    if (extras_.labels) row.text(shown_labels(records.labels[d]));
    row.index(placement.leaf);
    if (extras_.level) row.index(leaf.topic).text(leaf.topic_name);
}

PlacementWriter::PlacementWriter(OutputFile& file, const TopicMap& map,
                                 std::span<const std::string> kept_fields,
                                 PlacementFormat::Extras extras)
    : file_(file), format_(map, extras), kept_fields_(kept_fields) {
    if (table_format_of(file) != TableFormat::json_lines)
        table_ = std::make_shared<TableWriter>(file, format_.columns(), kept_fields);
}

void PlacementWriter::operator()(const Records& records, const Placements& placements) const {
    if (table_) {
        table_->write(records.size(), [&](std::size_t d, TableRows& row) {
            format_.add_cells(records, d, placements[d], row);
            row.kept(records, d, kept_fields_.size()).end();
        });
    } else {
        file_.write_items(records.size(), [&](std::size_t d, std::string& text) {
            format_.append_json(records.ids[d], placements[d], text);
            end_json(records, d, kept_fields_, text);
        });
    }
}

void PlacementWriter::finish(Journal& journal) const {
    if (table_) table_->finish(journal);
}

}  // namespace lexatlas
