#pragma once

#include <span>
#include <vector>

#include "compute/ops/rows.hpp"
#include "core/collectives.hpp"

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
    /// The same on every rank.
    [[nodiscard]] Matrix gather_all(std::vector<Index> wanted, Team& team) const;
};

enum class Audience : std::uint8_t { leader, all };

/// So many values in all, from each rank's `own` and the `places` that it gives for them. They
/// travel a slice at a time, so that none is held twice.
template <class Values>
Values collect(std::span<const Index> places, const Values& own, std::size_t count,
               Audience audience, Team& team) {
    using Value = Values::value_type;
    constexpr std::size_t slice = std::size_t{1} << 16;
    const std::size_t listeners = audience == Audience::all ? team.size() : 1;
    Values all(team.rank() < listeners ? count : 0);
    const std::size_t most = std::ranges::max(gather_all(team, places.size()));
    for (std::size_t done = 0; done < most; done += slice) {
        const std::size_t first = std::min(done, places.size());
        const std::size_t size = std::min(slice, places.size() - first);
        const std::string bytes = std::string(bytes_of(places.subspan(first, size)))
                                      .append(bytes_of(std::span(own).subspan(first, size)));
        std::vector<std::string_view> parts(listeners, bytes);
        parts.resize(team.size());
        for (const std::string_view theirs : team.exchange(parts)) {
            std::vector<Index> where(theirs.size() / (sizeof(Index) + sizeof(Value)));
            std::vector<Value> values(where.size());
            copy_from_bytes(theirs.substr(0, where.size() * sizeof(Index)), where.data());
            copy_from_bytes(theirs.substr(where.size() * sizeof(Index)), values.data());
            for (std::size_t i = 0; i < where.size(); ++i) all[where[i]] = values[i];
        }
    }
    return all;
}

}  // namespace lexatlas
