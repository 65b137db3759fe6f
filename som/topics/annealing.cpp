#include "som/topics/annealing.hpp"

#include <algorithm>
#include <numeric>

#include "core/parallel.hpp"
#include "core/statistics.hpp"

namespace lexatlas {
namespace {

/// The largest gain plus Gumbel noise is a draw with odds of 2^(gain / temperature).
std::vector<float> gumbel_noise(double temperature, std::size_t clusters, Random& random) {
    std::vector<float> noise(Noise::places + clusters);
    for (float& value : noise)
        value = static_cast<float>(-temperature * std::log2(-std::log(random.uniform() + 0x1p-54)));
    return noise;
}

/// n I(C; T) = sum s_tc ln s_tc - sum n_c ln n_c + a constant
double information(std::span<const float> sums, std::size_t clusters) {
    constexpr std::size_t bands = 64;
    const std::size_t terms = sums.size() / clusters;
    std::vector<double> parts(bands);
    std::vector<std::vector<double>> masses(bands, std::vector<double>(clusters));
    parallel_for(bands, [&](std::size_t band) {
        double part = 0;
        for (std::size_t term = terms * band / bands; term < terms * (band + 1) / bands; ++term) {
            for (std::size_t c = 0; c < clusters; ++c) {
                part += x_log_x(sums[term * clusters + c]);
                masses[band][c] += sums[term * clusters + c];
            }
        }
        parts[band] = part;
    });
    double total = std::accumulate(parts.begin(), parts.end(), 0.0);
    for (std::size_t c = 0; c < clusters; ++c) {
        double mass = 0;
        for (const auto& band : masses) mass += band[c];
        total -= x_log_x(mass);
    }
    return total;
}

void sweep_at(std::size_t sweep, const Cooling& cooling, std::span<const Index> running,
              std::size_t clusters, Partitions& partitions, Random& random) {
    const std::vector<float> noise = gumbel_noise(cooling.temperature(sweep), clusters, random);
    partitions.sweep(running,
                     {.values = noise,
                      .salt = static_cast<Index>(random.next()),
                      .rough = cooling.temperature(sweep) > 0},
                     cooling.prior);
}

}  // namespace

std::vector<Members> random_starts(std::size_t count, std::size_t documents, std::size_t clusters,
                                   Random& random) {
    std::vector starts(count, sequence(documents));
    for (Members& start : starts) {
        for (Index& cluster : start) cluster %= clusters;
        random.shuffle(start);
    }
    return starts;
}

Index anneal(Partitions& partitions, std::size_t starts, std::size_t clusters,
             const Cooling& cooling, Random& random) {
    std::vector<Index> running = sequence(starts);
    for (std::size_t sweep = 0; sweep < cooling.sweeps(); ++sweep) {
        sweep_at(sweep, cooling, running, clusters, partitions, random);
        const bool last = sweep + 1 == cooling.sweeps();
        if (running.size() == 1 || (!last && sweep + 1 != cooling.sweeps() / 2)) continue;
        std::vector<double> scores(starts);
        for (const Index p : running) scores[p] = information(partitions.sums(p), clusters);
        std::ranges::stable_sort(running, std::greater{}, [&](Index p) { return scores[p]; });
        running.resize(divide_up(running.size(), 2));
    }
    return running.front();
}

std::vector<Members> anneal_each(const Rows& shares, std::size_t runs, std::size_t clusters,
                                 const Cooling& cooling, Random& random, Device& device) {
    std::vector<Members> ends;
    while (ends.size() < runs) {
        const std::vector<Index> running =
            sequence(std::min(runs - ends.size(), most_partitions(shares->shape(), clusters)));
        const auto partitions = device.maps().make_partitions(
            shares, clusters,
            random_starts(running.size(), shares->shape().rows, clusters, random));
        for (std::size_t sweep = 0; sweep < cooling.sweeps(); ++sweep)
            sweep_at(sweep, cooling, running, clusters, *partitions, random);
        for (const Index p : running) ends.push_back(partitions->clusters(p));
    }
    return ends;
}

std::size_t most_partitions(const DeviceRows::Shape& vectors, std::size_t clusters) {
    constexpr std::size_t most_sums = std::size_t{1} << 26;
    return std::max<std::size_t>(most_sums / (vectors.width * round_up(clusters, 16)), 1);
}

double topics_sweep_seconds(const DeviceRows::Shape& vectors, std::size_t clusters) {
    constexpr double seconds_per_gain = 2.5e-10;
    constexpr double seconds_per_entry = 4e-9;
    return static_cast<double>(vectors.nonzeros) *
           (seconds_per_entry + seconds_per_gain * static_cast<double>(round_up(clusters, 16)));
}

}  // namespace lexatlas
