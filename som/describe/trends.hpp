#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/buffer.hpp"
#include "som/describe/surprise.hpp"

namespace lexatlas {

/// A cluster's share of the documents in some periods, beside its share in the others.
struct Episode {
    Index first = 0;  ///< The period that it starts in.
    Share within{};
    Share outside{};
    double surprise = 0;  ///< Negative for a fall.
    /// It is more than chance, and large enough to matter.
    bool stands_out = false;
    std::size_t rank = 0;  ///< From 1, by surprise.
};

/// Only shares are compared, so a quiet or unfinished period is no fall.
struct Trend {
    Index cluster = 0;
    Index leaf = 0;  ///< One of its own.
    std::string name{};
    std::vector<Index> sizes{};  ///< Per period.
    /// The last periods, as many as differ most from those before, and at most half.
    Episode growth{};
    /// The period in which it is most above its usual share.
    Episode burst{};

    /// "rising", "falling" or nothing.
    [[nodiscard]] std::string_view direction() const {
        if (!growth.stands_out) return "";
        return growth.surprise > 0 ? "rising" : "falling";
    }
};

/// Fills in the episodes from the sizes, and sorts the trends by growth.
void find_episodes(std::vector<Trend>& trends);

/// An episode that stands out. Its kind is its trend's direction, or "burst".
struct Finding {
    std::string_view kind;
    const Trend* trend;
    const Episode* episode;
};

/// Rises, then the bursts that are no part of one, and then falls: each the strongest first.
std::vector<Finding> findings_of(std::span<const Trend> trends);

/// By the documents that have a time.
std::vector<const Trend*> largest_first(std::span<const Trend> trends);

/// Per period: the sum of the sizes.
std::vector<double> period_totals(std::span<const Trend> trends);

}  // namespace lexatlas
