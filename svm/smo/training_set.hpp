#pragma once

#include <span>
#include <vector>

#include "compute/ops/rows.hpp"

namespace lexatlas {

/// Examples sorted by class, so that the rows of a pair of classes are two runs of a kernel table.
/// Regression and one-class data are one class.
struct TrainingSet {
    Rows vectors{};
    std::vector<Index> class_starts{};  ///< One more than there are classes.
    std::vector<double> targets{};      ///< For regression.
    std::vector<float> weights{};       ///< Per row: a factor on its bound. Empty: all are 1.
    std::vector<Index> origins{};       ///< Per row: its number before sorting.

    /// Examples whose class is `no_index` are left out. `targets` and `weights` may be empty.
    static TrainingSet sorted(const Rows& vectors, std::span<const Index> classes,
                              std::size_t class_count, std::span<const double> targets = {},
                              std::span<const float> weights = {});

    [[nodiscard]] std::size_t size() const { return origins.size(); }
    [[nodiscard]] std::size_t classes() const { return class_starts.size() - 1; }
    /// Per class: the sum of its rows' weights.
    [[nodiscard]] std::vector<double> class_sizes() const;
    [[nodiscard]] Index class_of(Index row) const;
    /// Of some rows. Empty where `weights` is.
    [[nodiscard]] std::vector<float> weights_of(std::span<const Index> rows) const;
    /// Some of the vectors, given in ascending order.
    [[nodiscard]] Rows select(std::span<const Index> rows) const;
};

}  // namespace lexatlas
