#include "pipeline/learning/teaching.hpp"

#include "features/neighbours/graph.hpp"
#include "svm/selection/guessing.hpp"

namespace lexatlas {
namespace {

float dense_dot(std::span<const float> left, std::span<const float> right) {
    return std::transform_reduce(left.begin(), left.end(), right.begin(), 0.0F);
}

}  // namespace

DenseMatrix shortfalls_of(const Scores& margins, const SparseMatrix& graph) {
    constexpr std::size_t steps = 3;
    DenseMatrix shortfalls{.width = margins.width,
                           .values = Buffer<float>(margins.values.begin(), margins.values.end())};
    DenseMatrix votes = shortfalls;
    standardise_scores(votes);
    votes = smooth_over(graph, std::move(votes), steps);
    level_classes(votes);
    for (std::size_t d = 0; d < votes.rows(); ++d) {
        const std::size_t favoured = std::ranges::max_element(votes.row(d)) - votes.row(d).begin();
        for (std::size_t c = 0; float& margin : shortfalls.row(d))
            margin = c++ == favoured ? std::max(1 - margin, 0.0F) : std::min(-1 - margin, 0.0F);
    }
    return shortfalls;
}

void put_most_telling_first(std::span<Index> documents, const Features& features,
                            const DenseMatrix& shortfalls) {
    const Matrix& words = features.sparse->host();
    const Matrix& meaning = features.dense->host();
    std::vector<double> gains(std::min<std::size_t>(documents.size(), 100));
    for (std::size_t j = 0; j < gains.size(); ++j) {
        for (std::size_t i = 0; i <= j; ++i) {
            const Index a = documents[i];
            const Index b = documents[j];
            const double gain = (dot(words.row(a), words.row(b)) +
                                 dense_dot(meaning.row(a).values, meaning.row(b).values)) *
                                dense_dot(shortfalls.row(a), shortfalls.row(b));
            gains[j] += gain;
            if (i < j) gains[i] += gain;
        }
    }
    if (!gains.empty())
        std::swap(documents.front(), documents[std::ranges::max_element(gains) - gains.begin()]);
}

}  // namespace lexatlas
