#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/matrix.hpp"

// Linear machines that `LinearOps` does not offer, solved on the host in double precision.

namespace lexatlas {

/// Rows that end in one more feature, a constant. Its weight gives the bias.
class BiasedRows {
public:
    /// `rows` must outlive it. A constant of 0 gives no bias.
    BiasedRows(const Matrix& rows, float constant);

    [[nodiscard]] std::size_t size() const { return rows_.rows(); }
    [[nodiscard]] std::size_t width() const { return rows_.width() + 1; }
    [[nodiscard]] std::size_t nonzeros() const { return rows_.nonzeros() + size(); }
    [[nodiscard]] double square(std::size_t row) const { return squares_[row]; }
    [[nodiscard]] double dot(std::size_t row, std::span<const double> weights) const;
    /// sums += factor x
    void add(std::size_t row, double factor, std::span<double> sums) const;
    [[nodiscard]] SparseMatrix columns() const;

    /// Calls `visit(feature, value)` for each entry.
    void walk(std::size_t row, const auto& visit) const {
        const auto [features, values] = rows_.row(row);
        for (std::size_t i = 0; i < values.size(); ++i) visit(features[i], values[i]);
        visit(rows_.width(), constant_);
    }

private:
    const Matrix& rows_;
    float constant_;
    std::vector<double> squares_;
};

/// The outputs that cost an example nothing: those from 1 up, from -1 down, or near its value.
struct Goal {
    double lower;
    double upper;
    double cost;  ///< 0 leaves the example out.

    /// How far an output lies above them, or if negative below.
    [[nodiscard]] double excess(double output) const {
        return output - std::min(std::max(output, lower), upper);
    }
    [[nodiscard]] double squared_loss(double output) const {
        return cost * excess(output) * excess(output);
    }
};

struct Stopping {
    /// Of the violation of the optimality conditions.
    double tolerance = 1e-4;
    /// Whether that is their sum as a share of the sum at the start, or else the largest.
    bool relative = false;
    std::size_t max_iterations = 1000;
    std::uint64_t seed = 1;
};

struct Hyperplanes {
    /// Features x hyperplanes.
    std::vector<double> weights{};
    std::size_t iterations = 0;
};

/// minimise |w|^2 / 2 + sum of cost_i |excess_i(w . x_i)|, or with the excess squared
Hyperplanes descend_in_dual(const BiasedRows& rows, std::span<const Goal> goals, bool squared,
                            const Stopping& stopping);

/// The same with the excess squared. It is not slowed by long rows or a large cost. The tolerance
/// is always relative.
Hyperplanes descend_by_newton(const BiasedRows& rows, std::span<const Goal> goals,
                              const Stopping& stopping);

/// minimise |w|_1 + sum of cost_i excess_i(w . x_i)^2, given the rows' `columns`
Hyperplanes descend_to_sparse(const SparseMatrix& columns, std::span<const Goal> goals,
                              const Stopping& stopping);

/// minimise sum of |w_k|^2 / 2 + sum of cost_i max over k of ([k != y_i] + (w_k - w_y_i) . x_i)
Hyperplanes descend_jointly(const BiasedRows& rows, std::span<const Index> classes,
                            std::size_t class_count, std::span<const double> costs,
                            const Stopping& stopping);

}  // namespace lexatlas
