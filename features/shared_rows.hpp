#pragma once

#include <span>
#include <vector>

#include "compute/ops/rows.hpp"
#include "core/team.hpp"

namespace lexatlas {

/// A matrix of which each rank has some rows. All ranks must make the same calls.
struct SharedRows {
    Rows own{};
    std::vector<Index> numbers{};  ///< Of the own rows in the whole, ascending.
    DeviceRows::Shape shape{};     ///< Of the whole.

    /// In a team of one, `numbers` may be empty.
    static SharedRows of(Rows own, std::vector<Index> numbers, Team& team);
    /// Each rank has `all`, and keeps a part.
    static SharedRows cut_from(const Rows& all, Team& team);

    /// The rows that the leader wants, on the leader.
    [[nodiscard]] Matrix gather(std::vector<Index> wanted, Team& team) const;
};

/// Each rank's values, put at the places that it gives for them.
template <class Values>
Values put_in_place(const std::vector<std::pair<std::vector<Index>, Values>>& parts,
                    std::size_t size) {
    Values all(parts.empty() ? 0 : size);
    for (const auto& [places, values] : parts) {
        for (std::size_t i = 0; i < places.size(); ++i) all[places[i]] = values[i];
    }
    return all;
}

}  // namespace lexatlas
