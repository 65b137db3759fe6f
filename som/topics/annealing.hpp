#pragma once

#include <cmath>

#include "compute/ops/device.hpp"
#include "core/random.hpp"

// Simulated annealing of the information bottleneck that `Partitions` describes.

namespace lexatlas {

/// Per document: its cluster, or `no_index` if it has no term.
using Members = std::vector<Index>;

/// Sweeps with noise that falls geometrically, and then two with none.
struct Cooling {
    double hot;
    double cold;
    std::size_t noisy_sweeps;
    float prior = 0;

    [[nodiscard]] std::size_t sweeps() const { return noisy_sweeps + 2; }
    [[nodiscard]] double temperature(std::size_t sweep) const {
        if (sweep >= noisy_sweeps) return 0;
        return hot * std::pow(cold / hot,
                              static_cast<double>(sweep) / static_cast<double>(noisy_sweeps - 1));
    }
};

/// Each deals the documents evenly.
std::vector<Members> random_starts(std::size_t count, std::size_t documents, std::size_t clusters,
                                   Random& random);

/// Anneals all starts, dropping the worse ones on the way. Returns the one that says the most about
/// the terms.
Index anneal(Partitions& partitions, std::size_t starts, std::size_t clusters,
             const Cooling& cooling, Random& random);

/// Anneals so many random starts, each to its end.
std::vector<Members> anneal_each(const Rows& shares, std::size_t runs, std::size_t clusters,
                                 const Cooling& cooling, Random& random, Device& device);

/// How many partitions may be refined side by side, for their memory.
std::size_t most_partitions(const DeviceRows::Shape& vectors, std::size_t clusters);
/// Of one partition, on one core.
double topics_sweep_seconds(const DeviceRows::Shape& vectors, std::size_t clusters);

}  // namespace lexatlas
