#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/buffer.hpp"
#include "som/describe/surprise.hpp"

namespace lexatlas {

/// In the order in which they are told.
enum class ChangeKind : std::uint8_t { fresh, grew, shrank, gone, steady };

constexpr auto names_of(ChangeKind /*kind*/) {
    return std::to_array<std::string_view>({"new", "grew", "shrank", "gone", "steady"});
}

/// What an update has made of a cluster.
struct Change {
    Index cluster = 0;
    Index leaf = 0;  ///< One of its own.
    std::string name{};
    ChangeKind kind = ChangeKind::steady;
    Share before{};
    Share now{};
    std::size_t arrived = 0;  ///< Its documents that the earlier map did not have,
    double expected = 0;      ///< and how many its earlier share predicts.
    std::size_t departed = 0;
    std::ptrdiff_t moved_in = 0;  ///< By a person, who has not seen those that arrived.
    double surprise = 0;
    std::vector<Index> examples{};

    [[nodiscard]] std::string_view status() const {
        if (kind == ChangeKind::fresh) return "new";
        return kind == ChangeKind::gone ? "gone" : "kept";
    }
};

/// Finds which of the steady clusters grew or shrank in share, and sorts all as they are told. Only
/// documents that came or went count: one that merely changed cluster says nothing of the world.
/// Nor does a cluster that is new or gone make the others shrink or grow.
void judge_changes(std::vector<Change>& changes);

}  // namespace lexatlas
