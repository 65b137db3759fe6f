#include "svm/smo/training_set.hpp"

#include <algorithm>
#include <numeric>

namespace lexatlas {

TrainingSet TrainingSet::sorted(const Rows& vectors, std::span<const Index> classes,
                                std::size_t class_count, std::span<const double> targets) {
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
    if (!targets.empty()) {
        for (const Index origin : set.origins) set.targets.push_back(targets[origin]);
    }
    const bool unchanged = set.size() == classes.size() && std::ranges::is_sorted(set.origins);
    set.vectors = unchanged ? vectors : select_rows(vectors, set.origins);
    return set;
}

Index TrainingSet::class_of(Index row) const {
    return std::ranges::upper_bound(class_starts, row) - class_starts.begin() - 1;
}

Rows TrainingSet::select(std::span<const Index> rows) const {
    return rows.size() == size() ? vectors : select_rows(vectors, rows);
}

}  // namespace lexatlas
