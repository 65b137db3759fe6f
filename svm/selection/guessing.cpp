#include "svm/selection/guessing.hpp"

#include <numeric>

#include "core/statistics.hpp"

namespace lexatlas {
namespace {

std::vector<Index> winners_of(const DenseMatrix& scores) {
    std::vector<Index> winners(scores.rows());
    parallel_for(scores.rows(), [&](std::size_t d) {
        winners[d] = std::ranges::max_element(scores.row(d)) - scores.row(d).begin();
    });
    return winners;
}

void take_mean_away(std::span<float> values) {
    const auto mean = static_cast<float>(
        ratio(std::accumulate(values.begin(), values.end(), 0.0), values.size()));
    for (float& value : values) value -= mean;
}

void set_spread_to_one(std::span<float> values) {
    set_length_to_one(values);
    const float scale = std::sqrt(static_cast<float>(values.size()));
    for (float& value : values) value *= scale;
}

}  // namespace

void standardise_scores(DenseMatrix& scores) {
    parallel_for(scores.rows(), [&](std::size_t d) { take_mean_away(scores.row(d)); });
    set_spread_to_one(scores.values);
}

void level_classes(DenseMatrix& scores) {
    Matrix by_class = transpose(Matrix(std::move(scores)));
    parallel_for(by_class.rows(), [&](std::size_t c) {
        take_mean_away(by_class.values_of(c));
        set_spread_to_one(by_class.values_of(c));
    });
    scores = std::move(*transpose(by_class).dense());
}

std::vector<double> expected_sizes(const DenseMatrix& scores) {
    std::vector<double> sizes(scores.width, 1);
    for (const Index winner : winners_of(scores)) ++sizes[winner];
    for (double& size : sizes) size = std::pow(size, 0.7);
    const double scale = ratio(scores.rows(), std::accumulate(sizes.begin(), sizes.end(), 0.0));
    for (double& size : sizes) size *= scale;
    return sizes;
}

// p_dc = v_c e^(s_dc / T) / the sum of that over c, and v_c <- v_c size_c / sum over d of p_dc
void fit_to_sizes(std::span<const double> sizes, DenseMatrix& scores) {
    constexpr float temperature = 0.5F;
    constexpr int steps = 10;
    parallel_for(scores.rows(), [&](std::size_t d) {
        const float best = std::ranges::max(scores.row(d));
        for (float& score : scores.row(d))
            score = std::exp(std::max((score - best) / temperature, -30.0F));
    });
    std::vector<double> factors(scores.width, 1);
    for (int step = 0; step <= steps; ++step) {
        std::vector<double> sums(scores.width);
        for (std::size_t d = 0; d < scores.rows(); ++d) {
            const std::span<float> row = scores.row(d);
            const double scale =
                1 / std::transform_reduce(row.begin(), row.end(), factors.begin(), 0.0);
            for (std::size_t c = 0; c < row.size(); ++c) sums[c] += scale * row[c];
            for (std::size_t c = 0; c < row.size() && step == steps; ++c)
                row[c] = static_cast<float>(scale * factors[c] * row[c]);
        }
        std::ranges::transform(sizes, sums, factors.begin(), std::divides{});
    }
}

std::vector<Guess> surest(const DenseMatrix& scores, std::span<const Index> documents,
                          double share) {
    const std::vector<Index> winners = winners_of(scores);
    std::vector<float> leads(scores.rows());
    parallel_for(scores.rows(), [&](std::size_t d) {
        std::array<float, 2> best{};
        std::ranges::partial_sort_copy(scores.row(d), best, std::greater{});
        leads[d] = best[0] - best[1];
    });
    std::vector<Guess> guesses;
    for (std::vector<Index>& won : members_of(winners, scores.width)) {
        std::ranges::stable_sort(won, std::greater{}, [&](Index d) { return leads[d]; });
        won.resize(static_cast<std::size_t>(std::ceil(share * static_cast<double>(won.size()))));
        for (const Index d : won)
            guesses.push_back({.row = documents[d], .class_number = winners[d]});
    }
    std::ranges::sort(guesses, {}, &Guess::row);
    return guesses;
}

}  // namespace lexatlas
