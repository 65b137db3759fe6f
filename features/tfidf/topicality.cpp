#include "features/tfidf/topicality.hpp"

#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "core/statistics.hpp"

namespace lexatlas {

std::vector<float> topicality(const SparseMatrix& sums, double mixed_mass, double power) {
    std::vector<double> shares = column_totals(sums);
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (double& share : shares) share = ratio(share, total);

    std::vector<float> weights(sums.rows());
    parallel_for(weights.size(), [&](std::size_t term) {
        const SparseRow row = sums.row(term);
        const double mass = std::accumulate(row.values.begin(), row.values.end(), mixed_mass);
        double divergence = 0;
        double absent = 1;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const double share = shares[row.columns[i]];
            divergence += share * x_log_x((row.values[i] / share + mixed_mass) / mass);
            absent -= share;
        }
        divergence += absent * x_log_x(mixed_mass / mass);
        weights[term] = static_cast<float>(std::pow(std::max(divergence, 1e-4), power));
    });
    return weights;
}

}  // namespace lexatlas
