#pragma once

#include "compute/ops/device.hpp"

namespace lexatlas {

struct LpPoint {
    std::vector<double> weights{};  ///< The bias last.
    std::vector<double> duals{};    ///< y_i a_i, with a_i from 0 to its cost.
};

/// Solves the 1-norm SVM on a few features, by Mehrotra's primal-dual method:
///
///     minimise |w|_1 + sum over i of cost_i max(0, 1 - y_i (w . x_i + b))
///
/// The last column of `rows` is all ones. `signed_costs` are y_i cost_i.
LpPoint solve_small_lp(const Rows& rows, std::span<const double> signed_costs, Device& device);

}  // namespace lexatlas
