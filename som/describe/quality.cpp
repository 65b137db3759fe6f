#include "som/describe/quality.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>

#include "core/parallel.hpp"

namespace lexatlas {
namespace {

/// The same to the bit in any order of the counts.
template <class Counts>
double entropy(const Counts& counts, double total) {
    std::vector<double> sorted;
    sorted.reserve(counts.size());
    for (const auto& [key, count] : counts) sorted.push_back(count);
    std::ranges::sort(sorted);
    double sum = 0;
    for (const double count : sorted) sum -= count / total * std::log(count / total);
    return sum;
}

}  // namespace

std::optional<Agreement> agreement(std::span<const Index> clusters, const StringList& labels) {
    struct Band {
        StringSet names;
        std::unordered_map<std::uint64_t, double> counts;
    };
    std::vector<Band> bands(thread_count());
    parallel_for(bands.size(), [&](std::size_t b) {
        auto& [names, counts] = bands[b];
        const std::size_t last = clusters.size() * (b + 1) / bands.size();
        for (std::size_t d = clusters.size() * b / bands.size(); d < last; ++d)
            ++counts[std::uint64_t{clusters[d]} << 32 | names.insert(labels[d])];
    });
    std::vector<Index> group_clusters;
    StringList group_labels;
    std::vector<double> sizes;
    for (const Band& band : bands) {
        for (const auto& [key, count] : band.counts) {
            group_clusters.push_back(key >> 32);
            group_labels.push_back(band.names[static_cast<Index>(key)]);
            sizes.push_back(count);
        }
    }
    return agreement_of_groups(group_clusters, group_labels, sizes);
}

std::optional<Agreement> agreement_of_groups(std::span<const Index> clusters,
                                             const StringList& labels,
                                             std::span<const double> counts) {
    StringSet names;
    std::unordered_map<std::uint64_t, double> joint;
    double total = 0;
    for (std::size_t d = 0; d < clusters.size(); ++d) {
        if (labels[d].empty()) continue;
        const double count = counts[d];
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
    std::vector<Index> clusters(placements.size());
    // Fixed bands, and with them the order of the sum.
    std::array<MapQuality, 64> sums{};
    std::array<double, sums.size()> counts{};
    parallel_for(sums.size(), [&](std::size_t band) {
        MapQuality sum;
        double count = 0;
        const std::size_t last = placements.size() * (band + 1) / sums.size();
        for (std::size_t d = placements.size() * band / sums.size(); d < last; ++d) {
            const Placement& at = placements[d];
            clusters[d] = at.cluster;
            if (!at.placed()) continue;
            ++count;
            sum.quantization_error += 1 - at.fit;
            if (at.second_unit != no_index && !grid.touch(at.unit, at.second_unit))
                ++sum.topographic_error;
            if (units[at.unit].cluster == at.cluster) ++sum.region_agreement;
        }
        sums.at(band) = sum;
        counts.at(band) = count;
    });
    const double placed = std::accumulate(counts.begin(), counts.end(), 0.0);
    for (const MapQuality& sum : sums) {
        quality.quantization_error += sum.quantization_error;
        quality.topographic_error += sum.topographic_error;
        quality.region_agreement += sum.region_agreement;
    }
    quality.quantization_error /= placed;
    quality.topographic_error /= placed;
    quality.region_agreement /= placed;
    quality.agreement = agreement(clusters, labels);
    return quality;
}

}  // namespace lexatlas
