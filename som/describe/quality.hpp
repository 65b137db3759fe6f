#pragma once

#include <optional>
#include <span>

#include "core/strings.hpp"
#include "som/map/units.hpp"

namespace lexatlas {

/// How well clusters match labels that they never saw.
struct Agreement {
    /// Mutual information over the arithmetic mean of the two entropies.
    double nmi = 0;
    /// The share of documents that have their cluster's commonest label.
    double purity = 0;
};

struct MapQuality {
    /// The mean of 1 - fit.
    double quantization_error = 0;
    /// The share of documents whose two best units do not touch.
    double topographic_error = 0;
    /// The share of documents that lie on a unit of their own cluster.
    double region_agreement = 0;
    std::optional<Agreement> agreement{};
};

/// Over the documents that have a label. Those with no cluster count as one more cluster.
std::optional<Agreement> agreement(std::span<const Index> clusters, const StringList& labels);
/// The same, where each entry stands for so many documents.
std::optional<Agreement> agreement_of_groups(std::span<const Index> clusters,
                                             const StringList& labels,
                                             std::span<const double> counts);

MapQuality measure_quality(const Grid& grid, const Placements& placements,
                           std::span<const UnitSummary> units, const StringList& labels);

}  // namespace lexatlas
