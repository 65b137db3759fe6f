#include "som/clusters.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t most_sweeps = 30;
/// A partition has settled when fewer than this share of the documents move in a sweep.
constexpr double settled_share = 0.002;
/// The starts are halved after each so many sweeps.
constexpr std::size_t sweeps_per_heat = 5;

double x_log_x(double x) {
    return x > 0 ? x * std::log(x) : 0;
}

std::vector<Index> cluster_sizes(std::span<const Index> members, std::size_t clusters) {
    std::vector<Index> sizes(clusters);
    for (const Index cluster : members) {
        if (cluster != no_index) ++sizes[cluster];
    }
    return sizes;
}

/// n I(C; T) = sum s_tc ln s_tc - sum s_t ln s_t - sum n_c ln n_c + n ln n
double mutual_information(std::span<const float> sums, std::size_t clusters) {
    constexpr std::size_t bands = 64;
    const std::size_t terms = sums.size() / clusters;
    std::vector<double> parts(bands);
    std::vector<std::vector<double>> sizes(bands, std::vector<double>(clusters));
    parallel_for(bands, [&](std::size_t band) {
        double part = 0;
        for (std::size_t term = terms * band / bands; term < terms * (band + 1) / bands; ++term) {
            double total = 0;
            for (std::size_t c = 0; c < clusters; ++c) {
                const double sum = sums[term * clusters + c];
                part += x_log_x(sum);
                total += sum;
                sizes[band][c] += sum;
            }
            part -= x_log_x(total);
        }
        parts[band] = part;
    });
    double information = 0;
    double documents = 0;
    for (const double part : parts) information += part;
    for (std::size_t c = 0; c < clusters; ++c) {
        double size = 0;
        for (const auto& band : sizes) size += band[c];
        information -= x_log_x(size);
        documents += size;
    }
    return (information + x_log_x(documents)) / documents;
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

double sweep_seconds(const DeviceRows::Shape& shares, std::size_t clusters) {
    constexpr double seconds_per_gain = 2.5e-10;
    return seconds_per_gain * static_cast<double>(shares.nonzeros * round_up(clusters, 16));
}

}  // namespace

std::size_t affordable_starts(const DeviceRows::Shape& shares, std::size_t clusters) {
    constexpr double seconds_per_sweep_of_all = 0.12;
    const double starts = seconds_per_sweep_of_all / sweep_seconds(shares, clusters);
    return static_cast<std::size_t>(std::clamp(starts, 2.0, 16.0));
}

Work refine_work(const DeviceRows::Shape& shares, std::size_t clusters, std::size_t starts) {
    return {sweep_seconds(shares, clusters) *
            static_cast<double>(2 * sweeps_per_heat * (starts + 1))};
}

Clustering refine_clusters(const Rows& shares, std::size_t clusters,
                           std::span<const std::vector<Index>> starts, Device& device) {
    const auto partitions = device.maps().make_partitions(shares, clusters, starts);
    const double few = settled_share * static_cast<double>(shares->shape().rows);
    std::vector<Index> running = sequence(starts.size());
    std::vector<Index> moving = running;
    const auto keep_best = [&](std::size_t count) {
        if (running.size() <= count) return;
        std::vector<double> information(starts.size());
        for (const Index p : running)
            information[p] = mutual_information(partitions->sums(p), clusters);
        std::ranges::stable_sort(running, std::greater{}, [&](Index p) { return information[p]; });
        running.resize(count);
        std::erase_if(moving, [&](Index p) { return std::ranges::count(running, p) == 0; });
    };

    for (std::size_t sweep = 1; sweep <= most_sweeps && !moving.empty(); ++sweep) {
        const std::vector<Index> moved = partitions->sweep(moving);
        std::vector<Index> unsettled;
        for (std::size_t i = 0; i < moving.size(); ++i) {
            if (moved[i] > few) unsettled.push_back(moving[i]);
        }
        moving = std::move(unsettled);
        if (sweep % sweeps_per_heat == 0) keep_best(divide_up(running.size(), 2));
    }
    keep_best(1);

    const Buffer<float> sums = partitions->sums(running.front());
    Clustering best{.clusters = partitions->clusters(running.front()),
                    .sums = without_zeros(sums, clusters)};
    best.sizes = cluster_sizes(best.clusters, clusters);
    return best;
}

Clustering refine_centroids(const Rows& vectors, std::size_t clusters,
                            std::span<const std::vector<Index>> starts, Device& device) {
    // k-means is a map whose units have no neighbours.
    const Neighbourhood alone{.columns = clusters, .rows = 1, .vertical = {1}, .horizontal = {1}};
    const auto codebook = device.maps().make_codebook(vectors, clusters);
    const double few = settled_share * static_cast<double>(vectors->shape().rows);
    Clustering best;
    double best_sum = -INFINITY;
    for (std::vector<Index> members : starts) {
        double sum = 0;
        for (std::size_t sweep = 0; sweep < most_sweeps; ++sweep) {
            codebook->rebuild(members, alone);
            const Matches matches = codebook->best_units({});
            sum = std::accumulate(matches.cosine.begin(), matches.cosine.end(), 0.0);
            const double moved =
                std::inner_product(members.begin(), members.end(), matches.best.begin(), 0.0,
                                   std::plus{}, std::not_equal_to{});
            members.assign(matches.best.begin(), matches.best.end());
            if (moved <= few) break;
        }
        if (sum <= best_sum) continue;
        best_sum = sum;
        best = {.clusters = members,
                .sums = {.width = clusters},
                .sizes = cluster_sizes(members, clusters),
                .centroids = prune(*codebook, clusters)};
    }
    return best;
}

}  // namespace lexatlas
