#include "som/topics/natural_topics.hpp"

#include <algorithm>

namespace lexatlas {
namespace {

constexpr Cooling at_each_scale{.hot = 0.3, .cold = 0.08, .noisy_sweeps = 8};

// Stabilities.
constexpr double agreeing_well = 0.5;
constexpr double agreeing_at_all = 0.38;
constexpr double as_good = 0.05;

// The chances with which `Consensus` stays in a topic.
constexpr double plain = 0.9;
constexpr double firm = 0.7;
constexpr double loose = 0.4;

/// The numbers of clusters to try.
std::vector<std::size_t> scales_for(std::size_t documents) {
    std::vector<std::size_t> scales{8};
    while (scales.back() < 128 && 16 * scales.back() <= documents)
        scales.push_back(2 * scales.back());
    return scales;
}

/// Runs of many clusters cost more, and their mean agreement varies less.
std::size_t runs_at(std::size_t scale, const DeviceRows::Shape& shares) {
    return scale * shares.nonzeros > 60'000'000 ? 4 : 8;
}

Partition agreed(const Ensemble& ensemble, double firmness) {
    const Consensus consensus(ensemble);
    return consensus.partition(consensus.topics(firmness));
}

}  // namespace

Partition natural_topics(const Rows& shares, Random& random, Device& device) {
    std::vector<Ensemble> tried;
    std::vector<double> stabilities;
    double best = 0;
    for (const std::size_t scale : scales_for(shares->shape().rows)) {
        Ensemble ensemble{.clusters = scale,
                          .runs = anneal_each(shares, runs_at(scale, shares->shape()), scale,
                                              at_each_scale, random, device)};
        const double stability = ensemble.stability();
        if (getenv("SHOW")) {
            const Consensus c(ensemble);
            fprintf(stderr, "%zu:%.2f(%zu,%zu,%zu) ", scale, stability, c.topics(plain),
                    c.topics(firm), c.topics(loose));
        }
        if (best >= agreeing_well && stability < agreeing_well) break;
        best = std::max(best, stability);
        tried.push_back(std::move(ensemble));
        stabilities.push_back(stability);
    }
    if (best >= agreeing_well) return agreed(tried.back(), firm);
    // Runs that cut a few plain topics at random agree little, and yet those topics are firm.
    if (best >= agreeing_at_all || Consensus(tried.front()).topics(plain) > 1) {
        const auto broadest = std::ranges::find_if(
            stabilities, [&](double stability) { return stability > best - as_good; });
        return agreed(tried[broadest - stabilities.begin()], firm);
    }
    // No scale stands out. Broad topics would be mixtures, where small ones are at least pure.
    return agreed(tried.back(), loose);
}

double natural_topics_seconds(const DeviceRows::Shape& shares) {
    double seconds = 0;
    for (const std::size_t scale : scales_for(shares.rows)) {
        seconds += topics_sweep_seconds(shares, scale) *
                   static_cast<double>(runs_at(scale, shares) * at_each_scale.sweeps());
    }
    return seconds;
}

}  // namespace lexatlas
