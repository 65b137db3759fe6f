#pragma once

#include "core/csv_row.hpp"
#include "pipeline/topic_map.hpp"

namespace lexatlas {

/// How a placement is written. What depends on the leaf alone is formatted once.
class PlacementFormat {
public:
    struct Extras {
        bool labels = false;  ///< The documents' own, in CSV.
        bool names = false;   ///< The clusters', in JSON. CSV and a named map always have them.
        std::optional<std::size_t> level{};  ///< Adds the topic on that level, and its name.
    };

    PlacementFormat(const TopicMap& map, Extras extras);

    [[nodiscard]] std::vector<std::string> columns() const;
    /// The object is left open for more members,
    void append_json(std::string_view id, const Placement& placement, std::string& text) const;
    /// and the row for more cells.
    CsvRow append_csv(const Records& records, std::size_t d, const Placement& placement,
                      std::string& text) const;

private:
    struct LeafText {
        std::string cluster_cells{};
        std::string last_cells{};
        std::string last_members{};
    };

    [[nodiscard]] const LeafText& text_of(Index leaf) const {
        return leaves_[std::min<std::size_t>(leaf, leaves_.size() - 1)];
    }

    Extras extras_;
    std::size_t grid_columns_;
    std::vector<LeafText> leaves_;  ///< And last, for a document that has none.
};

class PlacementWriter {
public:
    PlacementWriter(OutputFile& file, const TopicMap& map, std::span<const std::string> kept_fields,
                    PlacementFormat::Extras extras);
    void operator()(const Records& records, const Placements& placements) const;

private:
    OutputFile& file_;
    PlacementFormat format_;
    std::span<const std::string> kept_fields_;
};

}  // namespace lexatlas
