#include "som/topics/linear_rule.hpp"

#include <algorithm>

#include "compute/cpu/simd.hpp"
#include "core/parallel.hpp"

namespace lexatlas {

LinearRule::LinearRule(SparseMatrix weights, std::size_t terms)
    : weights_(std::move(weights)),
      terms_(terms),
      dense_(dense_copy(select_rows(weights_, sequence(weights_.rows() - 1 - terms, terms)),
                        round_up(weights_.width, simd::padding))) {}

std::vector<Index> LinearRule::judge(const Features& documents) const {
    const Matrix* words = documents.sparse ? &documents.sparse->host() : nullptr;
    const Matrix* dense = documents.dense ? &documents.dense->host() : nullptr;
    std::vector<Index> clusters(documents.rows(), no_index);
    parallel_ranges(clusters.size(), [&](std::size_t first, std::size_t last) {
        std::vector<double> scores;
        const auto add = [&](std::size_t feature, double value) {
            const SparseRow row = weights_.row(feature);
            for (std::size_t i = 0; i < row.size(); ++i)
                scores[row.columns[i]] += value * row.values[i];
        };
        for (std::size_t d = first; d < last; ++d) {
            const SparseRow terms = words ? words->row(d) : SparseRow{};
            if (dense ? is_zero(dense->row(d).values) : terms.empty()) continue;
            scores.assign(dense_.width, 0);
            add(weights_.rows() - 1, 1);
            for (std::size_t i = 0; i < terms.size(); ++i) add(terms.columns[i], terms.values[i]);
            if (dense) simd::add_dense_products(dense->row(d).values, dense_, scores.data());
            scores.resize(weights_.width);
            clusters[d] = std::ranges::max_element(scores) - scores.begin();
        }
    });
    return clusters;
}

}  // namespace lexatlas
