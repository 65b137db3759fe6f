#pragma once

#include <array>

#include "core/json.hpp"

namespace lexatlas {

struct SearchOptions {
    /// The values to try. Empty: a coarse grid, and then a finer one around its best cell.
    std::vector<double> costs{};
    std::vector<double> gammas{};
    std::size_t folds = 5;
};

/// One parameter's values: the user's, or ours in steps of 4 and then of 2.
struct Axis {
    std::vector<double> coarse{};
    bool ours = false;

    /// Ours run from `base` times 4^lowest to 4^highest.
    static Axis of(const std::vector<double>& given, bool matters, double base, int lowest,
                   int highest);
    [[nodiscard]] std::vector<double> around(double best) const;
};

struct SearchCell {
    double cost;
    double gamma;
    double score;
    double loss = 0;  ///< As `Validation` has it.
};

/// What a cell's score is. With weights, each example counts as much as it weighs. `f1` is
/// the mean over documents with several labels.
enum class Metric : std::uint8_t { accuracy, weighted_accuracy, f1, mse };

constexpr auto names_of(Metric /*metric*/) {
    return std::to_array<std::string_view>({"accuracy", "weighted_accuracy", "f1", "mse"});
}

struct SearchResult {
    Metric metric = Metric::accuracy;
    std::size_t folds = 0;
    std::vector<SearchCell> cells{};

    [[nodiscard]] bool regression() const { return metric == Metric::mse; }
    /// Ties go to the smaller loss, then the smaller C, then the smaller gamma.
    [[nodiscard]] const SearchCell& best() const;
    /// The values of C or of gamma that were tried, ascending.
    [[nodiscard]] std::vector<double> axis(double SearchCell::* value) const;
    /// Null where that pair was not tried.
    [[nodiscard]] const SearchCell* find(double cost, double gamma) const;
    [[nodiscard]] Json to_json() const;
};

}  // namespace lexatlas
