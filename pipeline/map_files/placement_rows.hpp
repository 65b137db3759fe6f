#pragma once

#include "pipeline/table_writer.hpp"
#include "pipeline/topic_map.hpp"

namespace lexatlas {

/// How a placement is written. What depends on the leaf alone is formatted once.
class PlacementFormat {
public:
    struct Extras {
        bool labels = false;  ///< The documents' own, in a table.
        bool names = false;   ///< The clusters', in JSON. Tables and a named map always have them.
        std::optional<std::size_t> level{};  ///< Adds the topic on that level, and its name.
    };

    PlacementFormat() = default;
    PlacementFormat(const TopicMap& map, Extras extras);

    [[nodiscard]] HeldTable columns() const;
    /// The object is left open for more members,
    void append_json(std::string_view id, const Placement& placement, std::string& text) const;
    /// and the row for more cells.
    void add_cells(const Records& records, std::size_t d, const Placement& placement,
                   TableRows& row) const;

    void serialize(auto& archive) {
        archive(extras_.labels, extras_.names, extras_.level, grid_columns_, leaves_);
    }

private:
    struct LeafText {
        Index cluster = no_index;
        std::string cluster_name{};
        Index topic = no_index;
        std::string topic_name{};
        std::string last_members{};

        void serialize(auto& archive) {
            archive(cluster, cluster_name, topic, topic_name, last_members);
        }
    };

    [[nodiscard]] const LeafText& text_of(Index leaf) const {
        return leaves_[std::min<std::size_t>(leaf, leaves_.size() - 1)];
    }

    Extras extras_;
    std::size_t grid_columns_ = 0;
    std::vector<LeafText> leaves_;  ///< And last, for a document that has none.
};

class PlacementWriter {
public:
    PlacementWriter(OutputFile& file, const TopicMap& map, std::span<const std::string> kept_fields,
                    PlacementFormat::Extras extras);
    void operator()(const Records& records, const Placements& placements) const;
    /// After the last batch.
    void finish(Journal& journal) const;

private:
    OutputFile& file_;
    PlacementFormat format_;
    std::shared_ptr<TableWriter> table_;  ///< Null for JSON Lines.
    std::span<const std::string> kept_fields_;
};

}  // namespace lexatlas
