#include "svm/smo/training_set.hpp"

#include <algorithm>
#include <numeric>

namespace lexatlas {

TrainingSet TrainingSet::sorted(const Rows& vectors, std::span<const Index> classes,
                                std::size_t class_count, std::span<const double> targets,
                                std::span<const float> weights) {
    TrainingSet set{.class_starts = std::vector<Index>(class_count + 1)};
    for (const Index c : classes) {
        if (c != no_index) ++set.class_starts[c + 1];
    }
    std::partial_sum(set.class_starts.begin(), set.class_starts.end(), set.class_starts.begin());
    set.origins.resize(set.class_starts.back());
    std::vector<Index> next = set.class_starts;
    for (Index row = 0; row < classes.size(); ++row) {
        if (classes[row] != no_index) set.origins[next[classes[row]]++] = row;
    }
    const bool weighted = std::ranges::any_of(weights, [](float weight) { return weight != 1; });
    for (const Index origin : set.origins) {
        if (!targets.empty()) set.targets.push_back(targets[origin]);
        if (weighted) set.weights.push_back(weights[origin]);
    }
    const bool unchanged = set.size() == classes.size() && std::ranges::is_sorted(set.origins);
    set.vectors = unchanged ? vectors : select_rows(vectors, set.origins);
    return set;
}

std::vector<double> TrainingSet::class_sizes() const {
    std::vector<double> sizes(classes());
    for (Index row = 0; row < size(); ++row)
        sizes[class_of(row)] += weights.empty() ? 1 : weights[row];
    return sizes;
}

std::vector<float> TrainingSet::weights_of(std::span<const Index> rows) const {
    std::vector<float> some(weights.empty() ? 0 : rows.size());
    for (std::size_t i = 0; i < some.size(); ++i) some[i] = weights[rows[i]];
    return some;
}

Index TrainingSet::class_of(Index row) const {
    return std::ranges::upper_bound(class_starts, row) - class_starts.begin() - 1;
}

Rows TrainingSet::select(std::span<const Index> rows) const {
    return rows.size() == size() ? vectors : select_rows(vectors, rows);
}

}  // namespace lexatlas
