#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "compute/ops/rows.hpp"

namespace lexatlas {

/// Labelled rows, as every solver takes them.
struct Examples {
    Features features{};
    /// Rows x classes: those that each row has. For regression there are no classes,
    SparseMatrix classes{};
    std::vector<double> values{};  ///< but these.
    std::vector<float> weights{};  ///< Per row: a factor on C.
    /// Per row: how many rows it stands for, which is part of its weight. Empty: one each.
    std::vector<float> counts{};
    bool multi_label = false;
    bool allows_none = false;  ///< Some of several labels' examples have none.

    [[nodiscard]] std::size_t size() const { return weights.size(); }
    [[nodiscard]] bool regression() const { return classes.width == 0; }
    /// Of two exclusive classes, only the second is scored.
    [[nodiscard]] bool binary() const { return classes.width == 2 && !multi_label; }
    [[nodiscard]] std::size_t outputs() const {
        return regression() || binary() ? 1 : classes.width;
    }
    [[nodiscard]] Index class_of_output(std::size_t output) const { return binary() ? 1 : output; }
    [[nodiscard]] bool has(std::size_t row, Index class_number) const {
        return std::ranges::binary_search(classes.row(row).columns, class_number);
    }
    [[nodiscard]] double count(std::size_t row) const { return counts.empty() ? 1 : counts[row]; }
    [[nodiscard]] std::vector<double> class_sizes() const {
        std::vector<double> sizes(classes.width);
        for (std::size_t row = 0; row < classes.rows(); ++row) {
            for (const Index c : classes.row(row).columns) sizes[c] += count(row);
        }
        return sizes;
    }
    /// The weights, with 0 for these rows.
    [[nodiscard]] std::vector<float> weights_without(std::span<const Index> rows) const {
        std::vector<float> rest = weights;
        for (const Index row : rows) rest[row] = 0;
        return rest;
    }
};

/// A machine's outputs for some rows.
struct Scores {
    std::size_t width = 1;
    std::vector<double> values{};

    [[nodiscard]] std::size_t rows() const { return values.size() / width; }
    [[nodiscard]] std::span<const double> row(std::size_t i) const {
        return {&values[i * width], width};
    }
    void serialize(auto& archive) { archive(width, values); }
};

}  // namespace lexatlas
