#pragma once

#include "pipeline/map_summary.hpp"
#include "pipeline/update/earlier_map.hpp"

namespace lexatlas {

/// Which documents of a collection an earlier map was made from. They are known by what they say,
/// so their order and ids may have changed.
class RollCall {
public:
    /// `points` and `placements` are the documents as that map sees and places them, the latter
    /// with copies included.
    RollCall(const EarlierMap& earlier, const StringList& ids, const Points& points,
             const Placements& placements, Team& team);

    [[nodiscard]] Turnover turnover() const;
    /// Whether no document has come or left.
    [[nodiscard]] bool is_unchanged() const;
    /// Of the two collections' placed documents, the share of the smaller that is in both.
    [[nodiscard]] double overlap() const { return overlap_; }
    [[nodiscard]] Lineage lineage() const;

    /// The earlier map's names, with its moves under the documents' present ids. Moves of
    /// documents that have left, or share an id now, are dropped with a note.
    [[nodiscard]] NamesFile names_now(const StringList& ids, Journal& journal) const;

private:
    const EarlierMap& earlier_;
    std::vector<Entry> roll_;
    std::vector<Index> successors_;  ///< Per entry: its document now, or `no_index`.
    std::size_t documents_;
    double overlap_ = 0;
};

}  // namespace lexatlas
