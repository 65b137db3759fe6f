#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "core/sparse_matrix.hpp"

namespace lexatlas {

/// The lengths of a series' cycles, the shortest first: none, one, or one and a multiple of it.
std::vector<Index> find_seasons(std::span<const double> series);

/// A change of scale that evens out swings which grow with the level.
enum class Warp : std::uint8_t { none, root, log };

constexpr auto names_of(Warp /*warp*/) {
    return std::to_array<std::string_view>({"none", "root", "log"});
}

/// What is learnt from what: the next value from the earlier ones, its change from those, or its
/// change from their differences to the last, which also serves at levels never seen.
enum class LagForm : std::uint8_t { level, change, relative };

constexpr auto names_of(LagForm /*form*/) {
    return std::to_array<std::string_view>({"level", "change", "relative"});
}

struct LagDesign {
    std::vector<Index> lags{};  ///< Ascending, from 1.
    LagForm form = LagForm::change;
    Warp warp = Warp::none;
};

/// Turns the points before a place into a row, and the point there into a target and back.
class LagWindow {
public:
    /// Its scale is that of `seen`.
    LagWindow(LagDesign design, std::span<const double> seen);

    [[nodiscard]] const LagDesign& design() const { return design_; }
    /// Appends the row for the point that follows `past`.
    void append_row(std::span<const double> past, SparseMatrix& rows) const;
    [[nodiscard]] double target(std::span<const double> past, double next) const;
    [[nodiscard]] double value(std::span<const double> past, double target) const;

private:
    [[nodiscard]] double scaled(double value) const;

    LagDesign design_;
    double floor_ = 0;  ///< A later value may fall below what the warp allows.
    double centre_ = 0;
    double spread_ = 1;
};

}  // namespace lexatlas
