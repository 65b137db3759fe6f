#pragma once

#include <vector>

#include "core/team.hpp"
#include "corpora/documents.hpp"

namespace lexatlas {

/// The records of the documents that one rank has read. The ranks read in rounds, so all have as
/// many pieces, of which some are empty, and each round's follow one another in the order of the
/// ranks.
struct RecordShare {
    struct Piece {
        std::size_t first = 0;  ///< The number of its first document in the whole.
        Records records{};
    };

    std::vector<Piece> pieces{};

    /// Of all ranks, on the leader.
    [[nodiscard]] Records gather(Team& team) const;
    /// The same, but blank for all documents that no `TextSample` can hold. It has no fields.
    [[nodiscard]] Records gather_sample(Team& team) const;
};

}  // namespace lexatlas
