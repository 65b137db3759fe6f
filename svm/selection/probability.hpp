#pragma once

#include <cstdint>
#include <span>
#include <vector>

// From decision values to probabilities.

namespace lexatlas {

/// P(+ | f) = 1 / (1 + exp(slope f + offset))
struct Sigmoid {
    double slope = 0;
    double offset = 0;

    double operator()(double decision) const;
};

/// Platt scaling: maximum likelihood on held-out decisions, with the targets drawn in from 0 and 1
/// by one pseudo-count (Platt 2000). `weights` should have a mean of 1, and may be empty.
Sigmoid fit_sigmoid(std::span<const double> decisions, std::span<const std::int8_t> signs,
                    std::span<const double> weights = {});

/// The class probabilities that agree best with those of the pairs (Wu, Lin and Weng 2004, second
/// method): minimise the sum over a, b of (r_ba p_a - r_ab p_b)^2, with p summing to 1.
std::vector<double> couple_pairs(std::span<const double> decisions,
                                 std::span<const Sigmoid> sigmoids, std::size_t classes);

/// The scale of a Laplace distribution of residuals, with gross outliers left out.
double laplace_scale(std::span<const double> residuals);

/// Ten marks that cut a one-class machine's training decisions into bands of like density on
/// each side of 0 (Que and Lin 2022). Empty if a side has fewer than five.
std::vector<double> density_marks(std::vector<double> decisions);
double probability_of_normal(std::span<const double> marks, double decision);

}  // namespace lexatlas
