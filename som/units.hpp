#pragma once

#include <string>
#include <vector>

#include "core/strings.hpp"
#include "som/mapping.hpp"

namespace lexatlas {

struct UnitSummary {
    std::size_t count = 0;
    /// That of most of its documents, or of those nearby.
    Index cluster = 0;
    /// The U-matrix: the mean of 1 - cosine to the units that it touches.
    double height = 0;
    std::vector<std::string> terms{};
};

std::vector<UnitSummary> summarise_units(const Mapping& mapping, const StringList& vocabulary);

}  // namespace lexatlas
