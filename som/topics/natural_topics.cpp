#include "som/topics/natural_topics.hpp"

#include <algorithm>

#include "som/topics/weighing.hpp"

namespace lexatlas {
namespace {

constexpr Cooling scouting{.hot = 0.18, .cold = 0.06, .noisy_sweeps = 6};
constexpr Cooling at_each_scale{.hot = 0.3, .cold = 0.08, .noisy_sweeps = 8};

constexpr std::size_t most_topics = 100;
/// On average. Runs may agree loosely on smaller topics by chance.
constexpr std::size_t least_loose_size = 50;

// Stabilities.
constexpr double agreeing_well = 0.5;
constexpr double agreeing_at_all = 0.37;
constexpr double as_good = 0.05;

// The chances with which `Consensus` stays in a topic.
constexpr double plain = 0.9;
constexpr double firm = 0.7;
constexpr double loose = 0.33;

/// The numbers of clusters to try.
std::vector<std::size_t> scales_for(std::size_t documents) {
    std::vector<std::size_t> scales{8};
    while (scales.back() < 128 && 16 * scales.back() <= documents)
        scales.push_back(2 * scales.back());
    return scales;
}

/// As many as can be afforded. Those of many clusters cost more, but also differ less by luck.
std::size_t runs_at(std::size_t scale, const DeviceRows::Shape& shares) {
    const std::size_t products = scale * shares.nonzeros;
    if (products < 15'000'000) return 16;
    return products < 60'000'000 ? 8 : 4;
}

/// The vectors, with more weight on the terms that a few first runs found telling. A long text's
/// heaviest terms tell its topic nearly as well as all, and in a large collection save much time.
Rows scouted(const Rows& vectors, Random& random, Device& device) {
    constexpr std::size_t most_terms = 48;
    const DeviceRows::Shape shape = vectors->shape();
    const std::size_t clusters = std::min<std::size_t>(32, shape.rows / 8);
    const std::vector<Members> runs = anneal_each(vectors, 4, clusters, scouting, random, device);
    const Rows shares = weighed(vectors, topical_weights(vectors, clusters, runs), device);
    return shape.nonzeros > std::max<std::size_t>(most_terms * shape.rows, 1'000'000)
               ? heaviest(shares, most_terms, device)
               : shares;
}

Partition agreed(const Ensemble& ensemble, double firmness, std::size_t most = most_topics) {
    const Consensus consensus(ensemble);
    return consensus.partition(std::min(consensus.topics(firmness), most));
}

}  // namespace

Partition natural_topics(const Rows& vectors, Random& random, Device& device) {
    const Rows shares = scouted(vectors, random, device);
    std::vector<Ensemble> tried;
    std::vector<double> stabilities;
    double best = 0;
    for (const std::size_t scale : scales_for(shares->shape().rows)) {
        Ensemble ensemble{.clusters = scale,
                          .runs = anneal_each(shares, runs_at(scale, shares->shape()), scale,
                                              at_each_scale, random, device)};
        const double stability = ensemble.stability();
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
    return agreed(tried.back(), loose,
                  std::min(vectors->shape().rows / least_loose_size, most_topics));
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
