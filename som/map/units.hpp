#pragma once

#include <string>
#include <vector>

#include "som/mapping.hpp"

namespace lexatlas {

struct UnitSummary {
    std::size_t count = 0;
    /// That of most of its documents, or of those nearby.
    Index cluster = 0;
    Index subcluster = 0;
    Index leaf = 0;
    /// The U-matrix: the mean of half the squared distance to the units that it touches, which
    /// under cosine distance is 1 - cosine.
    double height = 0;
    std::vector<std::string> terms{};
};

/// Per unit: its `UnitSummary::cluster`.
std::vector<Index> unit_owners(const MapModel& model, const Placements& placements);

/// All but the terms.
std::vector<UnitSummary> summarise_units(const Mapping& mapping);

}  // namespace lexatlas
