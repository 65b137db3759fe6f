#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/statistics.hpp"
#include "features/tfidf/topicality.hpp"
#include "som/topics/clustering.hpp"

namespace lexatlas {
namespace {

/// Sweeps with noise that falls geometrically, and then two with none.
struct Cooling {
    double hot;
    double cold;
    std::size_t noisy_sweeps;

    [[nodiscard]] std::size_t sweeps() const { return noisy_sweeps + 2; }
    [[nodiscard]] double temperature(std::size_t sweep) const {
        if (sweep >= noisy_sweeps) return 0;
        return hot * std::pow(cold / hot,
                              static_cast<double>(sweep) / static_cast<double>(noisy_sweeps - 1));
    }
};

constexpr Cooling from_random{.hot = 0.18, .cold = 0.06, .noisy_sweeps = 10};
constexpr Cooling from_clusters{.hot = 0.3, .cold = 0.08, .noisy_sweeps = 6};
constexpr std::size_t reweighings = 3;
constexpr double mixed_mass = 4;
constexpr double topicality_power = 0.65;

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

/// Anneals all starts, dropping the worse ones on the way. Returns the one that says the most about
/// the terms.
Index anneal(Partitions& partitions, std::size_t starts, std::size_t clusters,
             const Cooling& cooling, Random& random) {
    std::vector<Index> running = sequence(starts);
    for (std::size_t sweep = 0; sweep < cooling.sweeps(); ++sweep) {
        const std::vector<float> noise = gumbel_noise(cooling.temperature(sweep), clusters, random);
        partitions.sweep(running, {.values = noise, .salt = static_cast<Index>(random.next())});
        const bool last = sweep + 1 == cooling.sweeps();
        if (running.size() == 1 || (!last && sweep + 1 != cooling.sweeps() / 2)) continue;
        std::vector<double> scores(starts);
        for (const Index p : running) scores[p] = information(partitions.sums(p), clusters);
        std::ranges::stable_sort(running, std::greater{}, [&](Index p) { return scores[p]; });
        running.resize(divide_up(running.size(), 2));
    }
    return running.front();
}

SparseMatrix without_zeros(std::span<const float> dense, std::size_t width) {
    SparseMatrix sparse{.width = width};
    for (std::size_t first = 0; first < dense.size(); first += width) {
        for (Index column = 0; column < width; ++column) {
            if (dense[first + column] > 0) sparse.push(column, dense[first + column]);
        }
        sparse.end_row();
    }
    return sparse;
}

double topics_sweep_seconds(const DeviceRows::Shape& vectors, std::size_t clusters) {
    constexpr double seconds_per_gain = 2.5e-10;
    constexpr double seconds_per_entry = 4e-9;
    return static_cast<double>(vectors.nonzeros) *
           (seconds_per_entry + seconds_per_gain * static_cast<double>(round_up(clusters, 16)));
}

std::size_t affordable_annealings(const DeviceRows::Shape& vectors, std::size_t clusters) {
    constexpr double seconds_per_sweep_of_all = 0.12;
    constexpr std::size_t most_sums = std::size_t{1} << 26;
    const auto by_time = static_cast<std::size_t>(
        std::clamp(seconds_per_sweep_of_all / topics_sweep_seconds(vectors, clusters), 2.0, 24.0));
    return std::clamp<std::size_t>(most_sums / (vectors.width * round_up(clusters, 16)), 1,
                                   by_time);
}

std::vector<Index> first_topics(const Rows& vectors, std::size_t clusters, Random& random,
                                Device& device) {
    std::vector<std::vector<Index>> starts(affordable_annealings(vectors->shape(), clusters));
    for (std::vector<Index>& start : starts) {
        start = sequence(vectors->shape().rows);
        for (Index& cluster : start) cluster %= clusters;
        random.shuffle(start);
    }
    const auto partitions = device.maps().make_partitions(vectors, clusters, starts);
    return partitions->clusters(anneal(*partitions, starts.size(), clusters, from_random, random));
}

}  // namespace

FoundClusters find_topics(const Rows& vectors, const ClusterPlan& plan, Device& device) {
    Random random(plan.seed);
    std::size_t clusters = plan.clusters;
    std::vector<Index> members = first_topics(vectors, clusters, random, device);
    if (plan.may_join) clusters = join_alike(vectors->host(), clusters, true, members);
    for (std::size_t round = 1;; ++round) {
        std::vector<float> weights =
            topicality(transpose(sum_rows(vectors->host(), members_of(members, clusters))),
                       mixed_mass, topicality_power);
        const Rows shares = device.features().weigh(vectors, {.sublinear = false, .idf = weights});
        const auto partitions = device.maps().make_partitions(shares, clusters, {&members, 1});
        anneal(*partitions, 1, clusters, from_clusters, random);
        if (round == reweighings)
            return {.term_weights = std::move(weights),
                    .sums = without_zeros(partitions->sums(0), clusters)};
        members = partitions->clusters(0);
    }
}

Work topics_work(const DeviceRows::Shape& vectors, std::size_t clusters) {
    const std::size_t sweeps = affordable_annealings(vectors, clusters) * from_random.sweeps() +
                               reweighings * from_clusters.sweeps();
    return {.core_seconds = topics_sweep_seconds(vectors, clusters) * static_cast<double>(sweeps)};
}

}  // namespace lexatlas
