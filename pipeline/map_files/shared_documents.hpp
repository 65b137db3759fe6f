#pragma once

#include "features/record_share.hpp"
#include "pipeline/map_files/placement_rows.hpp"
#include "som/describe/quality.hpp"

namespace lexatlas {

/// The documents of a map, each with the rank that has read it.
class SharedDocuments {
public:
    /// `placements` are the leader's, of all documents. All ranks must make this and the next two
    /// calls.
    SharedDocuments(RecordShare records, const Placements& placements, Team& team);

    /// These are of all documents, on the leader.
    [[nodiscard]] std::vector<Mark> marks() const;
    [[nodiscard]] std::optional<Agreement> agreement() const;

    /// Each rank makes its own documents' text, and the leader appends it to the file: first the
    /// rows of a CSV table, and then the items of a JSON list.
    void write_rows(const PlacementFormat& format, OutputFile& file) const;
    void write_items(const PlacementFormat& format, OutputFile& file) const;
    /// What the other ranks call meanwhile.
    void help_to_write() const;

private:
    enum class Form : std::uint8_t { rows, items };

    void write(Form form, PlacementFormat format, OutputFile* file) const;

    RecordShare records_;
    std::vector<Placements> placements_;  ///< Per piece.
    Team& team_;
};

}  // namespace lexatlas
