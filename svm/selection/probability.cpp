#include "svm/selection/probability.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace lexatlas {
namespace {

constexpr std::size_t bands_a_side = 5;

double softplus(double x) {
    return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
}

/// The cross-entropy of a sigmoid, and Newton's step from it.
struct SigmoidLoss {
    double value = 0;
    double steepest = 0;  ///< The larger part of the gradient.
    double descent = 0;   ///< gradient . step
    Sigmoid step{};
};

SigmoidLoss loss_of(const Sigmoid& sigmoid, std::span<const double> decisions,
                    std::span<const double> targets, std::span<const double> weights) {
    constexpr double ridge = 1e-12;
    SigmoidLoss loss;
    std::array<double, 2> gradient{};
    std::array<double, 3> hessian{ridge, 0, ridge};
    for (std::size_t i = 0; i < decisions.size(); ++i) {
        const double f = decisions[i];
        const double z = sigmoid.slope * f + sigmoid.offset;
        const double p = sigmoid(f);
        const double weight = weights.empty() ? 1 : weights[i];
        loss.value += weight * (softplus(z) - (1 - targets[i]) * z);
        const double error = weight * (targets[i] - p);
        gradient = {gradient[0] + error * f, gradient[1] + error};
        const double bend = weight * p * (1 - p);
        hessian = {hessian[0] + bend * f * f, hessian[1] + bend * f, hessian[2] + bend};
    }
    const double determinant = hessian[0] * hessian[2] - hessian[1] * hessian[1];
    loss.step = {.slope = (hessian[1] * gradient[1] - hessian[2] * gradient[0]) / determinant,
                 .offset = (hessian[1] * gradient[0] - hessian[0] * gradient[1]) / determinant};
    loss.descent = gradient[0] * loss.step.slope + gradient[1] * loss.step.offset;
    loss.steepest = std::max(std::abs(gradient[0]), std::abs(gradient[1]));
    return loss;
}

double mean_magnitude(std::span<const double> values, double limit) {
    double sum = 0;
    double count = 0;
    for (const double value : values) {
        if (std::abs(value) > limit) continue;
        sum += std::abs(value);
        ++count;
    }
    return sum / count;
}

}  // namespace

double Sigmoid::operator()(double decision) const {
    return 1 / (1 + std::exp(slope * decision + offset));
}

Sigmoid fit_sigmoid(std::span<const double> decisions, std::span<const std::int8_t> signs,
                    std::span<const double> weights) {
    const auto positives = static_cast<double>(std::ranges::count(signs, 1));
    const double negatives = static_cast<double>(signs.size()) - positives;
    std::vector<double> targets;
    for (const std::int8_t sign : signs)
        targets.push_back(sign > 0 ? 1 - 1 / (positives + 2) : 1 / (negatives + 2));

    Sigmoid sigmoid{.offset = std::log((negatives + 1) / (positives + 1))};
    SigmoidLoss loss = loss_of(sigmoid, decisions, targets, weights);
    double length = 1;
    for (int trial = 0; trial < 500 && loss.steepest >= 1e-5 && length > 1e-10; ++trial) {
        const Sigmoid next{.slope = sigmoid.slope + length * loss.step.slope,
                           .offset = sigmoid.offset + length * loss.step.offset};
        const SigmoidLoss next_loss = loss_of(next, decisions, targets, weights);
        if (next_loss.value < loss.value + 1e-4 * length * loss.descent) {
            sigmoid = next;
            loss = next_loss;
            length = 1;
        } else {
            length /= 2;
        }
    }
    return sigmoid;
}

std::vector<double> couple_pairs(std::span<const double> decisions,
                                 std::span<const Sigmoid> sigmoids, std::size_t classes) {
    constexpr double least = 1e-7;
    const auto pairwise = [&](std::size_t pair) {
        return std::clamp(sigmoids[pair](decisions[pair]), least, 1 - least);
    };
    if (classes == 2) return {pairwise(0), 1 - pairwise(0)};

    // The objective is p'Qp, which is least where all entries of Qp are equal.
    std::vector<double> q(classes * classes);
    for (std::size_t a = 0, pair = 0; a < classes; ++a) {
        for (std::size_t b = a + 1; b < classes; ++b) {
            const double r = pairwise(pair++);
            q[a * classes + a] += (1 - r) * (1 - r);
            q[b * classes + b] += r * r;
            q[a * classes + b] = q[b * classes + a] = -r * (1 - r);
        }
    }
    const auto count = static_cast<double>(classes);
    std::vector<double> p(classes, 1 / count);
    const auto slope = [&](std::size_t a) {
        return std::inner_product(p.begin(), p.end(), &q[a * classes], 0.0);
    };
    std::vector<double> slopes(classes);
    for (std::size_t sweep = 0; sweep < std::max<std::size_t>(100, classes); ++sweep) {
        for (std::size_t a = 0; a < classes; ++a) slopes[a] = slope(a);
        double level = std::inner_product(p.begin(), p.end(), slopes.begin(), 0.0);
        if (std::ranges::all_of(slopes,
                                [&](double s) { return std::abs(s - level) < 0.005 / count; }))
            break;
        // Coordinate steps, each followed by scaling p back to a sum of 1.
        for (std::size_t a = 0; a < classes; ++a) {
            const double own = slope(a);
            const double step = (level - own) / q[a * classes + a];
            level = (level + step * (own + level)) / ((1 + step) * (1 + step));
            p[a] += step;
            for (double& share : p) share /= 1 + step;
        }
    }
    return p;
}

double laplace_scale(std::span<const double> residuals) {
    constexpr double deviations = 5;
    return mean_magnitude(residuals,
                          deviations * std::numbers::sqrt2 * mean_magnitude(residuals, INFINITY));
}

std::vector<double> density_marks(std::vector<double> decisions) {
    std::ranges::sort(decisions);
    const std::size_t below = std::ranges::lower_bound(decisions, 0.0) - decisions.begin();
    const std::size_t above = decisions.size() - below;
    if (std::min(below, above) < bands_a_side) return {};
    const auto edge = [&](std::size_t band) {
        if (band == bands_a_side) return 0.0;
        return decisions[band < bands_a_side
                             ? band * below / bands_a_side
                             : below - 1 + (band - bands_a_side) * above / bands_a_side];
    };
    std::vector<double> marks(2 * bands_a_side);
    for (std::size_t band = 0; band < marks.size(); ++band)
        marks[band] = std::midpoint(edge(band), edge(band + 1));
    return marks;
}

double probability_of_normal(std::span<const double> marks, double decision) {
    const auto passed =
        static_cast<double>(std::ranges::upper_bound(marks, decision) - marks.begin());
    return std::clamp(passed / static_cast<double>(marks.size()), 0.001, 0.999);
}

}  // namespace lexatlas
