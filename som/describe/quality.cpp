#include "som/describe/quality.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

namespace lexatlas {
namespace {

template <class Counts>
double entropy(const Counts& counts, double total) {
    double sum = 0;
    for (const auto& [key, count] : counts) sum -= count / total * std::log(count / total);
    return sum;
}

}  // namespace

std::optional<Agreement> agreement(std::span<const Index> clusters, const StringList& labels) {
    return agreement_of_groups(clusters, labels, {});
}

std::optional<Agreement> agreement_of_groups(std::span<const Index> clusters,
                                             const StringList& labels,
                                             std::span<const double> counts) {
    StringSet names;
    std::unordered_map<std::uint64_t, double> joint;
    double total = 0;
    for (std::size_t d = 0; d < clusters.size(); ++d) {
        if (labels[d].empty()) continue;
        const double count = counts.empty() ? 1 : counts[d];
        joint[std::uint64_t{clusters[d]} << 32 | names.insert(labels[d])] += count;
        total += count;
    }
    if (total == 0) return std::nullopt;

    std::map<Index, double> cluster_sizes;
    std::map<Index, double> label_sizes;
    std::map<Index, double> majorities;
    for (const auto& [key, count] : joint) {
        cluster_sizes[key >> 32] += count;
        label_sizes[static_cast<Index>(key)] += count;
        majorities[key >> 32] = std::max(majorities[key >> 32], count);
    }
    const double entropies = entropy(cluster_sizes, total) + entropy(label_sizes, total);
    Agreement result{
        .nmi = entropies > 0 ? std::clamp(2 - 2 * entropy(joint, total) / entropies, 0.0, 1.0) : 1};
    for (const auto& [cluster, count] : majorities) result.purity += count;
    result.purity /= total;
    return result;
}

MapQuality measure_quality(const Grid& grid, const Placements& placements,
                           std::span<const UnitSummary> units, const StringList& labels) {
    MapQuality quality;
    std::vector<Index> clusters;
    double placed = 0;
    for (const Placement& placement : placements) {
        clusters.push_back(placement.cluster);
        if (!placement.placed()) continue;
        ++placed;
        quality.quantization_error += 1 - placement.fit;
        if (placement.second_unit != no_index && !grid.touch(placement.unit, placement.second_unit))
            ++quality.topographic_error;
        if (units[placement.unit].cluster == placement.cluster) ++quality.region_agreement;
    }
    quality.quantization_error /= placed;
    quality.topographic_error /= placed;
    quality.region_agreement /= placed;
    quality.agreement = agreement(clusters, labels);
    return quality;
}

}  // namespace lexatlas
