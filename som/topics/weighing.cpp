#include "som/topics/weighing.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "features/tfidf/topicality.hpp"

namespace lexatlas {

std::vector<float> topical_weights(const Rows& vectors, std::size_t clusters,
                                   std::span<const Members> partitions) {
    constexpr double mixed_mass = 4;
    constexpr double power = 0.65;
    const Matrix& rows = vectors->host();
    std::vector<std::vector<float>> each(partitions.size());
    parallel_for(each.size(), [&](std::size_t p) {
        each[p] = topicality(transpose(sum_rows(rows, members_of(partitions[p], clusters))),
                             mixed_mass, power);
    });
    std::vector<float> weights(rows.width());
    for (const std::vector<float>& own : each) {
        for (std::size_t term = 0; term < own.size(); ++term)
            weights[term] += own[term] / static_cast<float>(each.size());
    }
    return weights;
}

Rows weighed(const Rows& vectors, std::span<const float> weights, Device& device) {
    return device.features().weigh(vectors, {.sublinear = false, .idf = weights});
}

Rows heaviest(const Rows& shares, std::size_t most_terms, Device& device) {
    const SparseMatrix& all = shares->host().sparse();
    std::vector<float> lightest(all.rows());
    parallel_for(all.rows(), [&](std::size_t d) {
        if (all.row(d).size() <= most_terms) return;
        std::vector<float> values(all.row(d).values.begin(), all.row(d).values.end());
        const auto last = values.end() - static_cast<std::ptrdiff_t>(most_terms);
        std::ranges::nth_element(values, last);
        lightest[d] = *last;
    });
    SparseMatrix kept{.width = all.width};
    for (std::size_t d = 0; d < all.rows(); ++d) {
        const SparseRow row = all.row(d);
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (row.values[i] >= lightest[d]) kept.push(row.columns[i], row.values[i]);
        }
        kept.end_row();
    }
    return weighed(host_rows(std::move(kept)), {}, device);
}

}  // namespace lexatlas
