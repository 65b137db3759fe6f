// With A = diag(y) X, the program is  A (u - v, b) + loss - surplus = 1  over u, v, loss, surplus
// >= 0. Each of those has a dual partner: 1 - A'a, 1 + A'a, cost - a, and a. Newton's step for all
// products of partners to equal a target comes down to one system of the features' size:
//
//     (A' A / omega + 1 / theta) dw = A' q / omega + h / theta
//
// where omega = loss / (cost - a) + surplus / a, and theta = u / (1 - A'a) + v / (1 + A'a).
#include "svm/lp/interior_point.hpp"

#include <cmath>
#include <numeric>

#include "svm/kernel/cholesky.hpp"
#include "svm/lp/design.hpp"

namespace lexatlas {
namespace {

using Vector = std::vector<double>;

/// All the partners, in the order u, v, loss, surplus. A step has the same shape.
struct Point {
    Vector primal;
    Vector dual;
    double bias = 0;
};

double longest_step(const Vector& values, const Vector& changes) {
    double steepest = 1e-9;
    for (std::size_t i = 0; i < values.size(); ++i)
        steepest = std::max(steepest, -changes[i] / values[i]);
    return 1 / steepest;
}

class InteriorPoint {
public:
    InteriorPoint(const Rows& rows, std::span<const double> signed_costs, Device& device)
        : rows_(rows, device),
          signed_costs_(signed_costs),
          ops_(device.dense()),
          features_(rows_.width() - 1),
          loss_(2 * features_),
          surplus_(loss_ + rows_.rows()),
          at_{.primal = Vector(surplus_ + rows_.rows(), 1),
              .dual = Vector(surplus_ + rows_.rows(), 1)} {
        for (std::size_t i = 0; i < rows_.rows(); ++i)
            at_.dual[loss_ + i] = at_.dual[surplus_ + i] = std::abs(signed_costs[i]) / 2;
    }

    LpPoint solve() {
        constexpr int most_steps = 150;
        for (int step = 0; step < most_steps && !prepare() && advance(); ++step) {
        }
        LpPoint point{.weights = weights_of(at_)};
        for (std::size_t i = 0; i < rows_.rows(); ++i)
            point.duals.push_back(sign(i) * at_.dual[surplus_ + i]);
        // A weight that is far smaller than its partner is on its way to 0.
        for (std::size_t j = 0; j < features_; ++j) {
            if (std::abs(point.weights[j]) <
                    1e-2 * std::min(at_.dual[j], at_.dual[features_ + j]) &&
                std::abs(point.weights[j]) < 1e-6)
                point.weights[j] = 0;
        }
        return point;
    }

private:
    [[nodiscard]] double sign(std::size_t i) const { return std::copysign(1, signed_costs_[i]); }
    [[nodiscard]] Vector weights_of(const Point& point) const {
        Vector weights(features_ + 1, point.bias);
        for (std::size_t j = 0; j < features_; ++j)
            weights[j] = point.primal[j] - point.primal[features_ + j];
        return weights;
    }
    /// A w
    [[nodiscard]] Vector margins(const Vector& weights) const {
        Vector result = rows_.times(weights);
        for (std::size_t i = 0; i < result.size(); ++i) result[i] *= sign(i);
        return result;
    }
    /// A' a
    [[nodiscard]] Vector correlations(const double* values) const {
        Vector signed_values(rows_.rows());
        for (std::size_t i = 0; i < rows_.rows(); ++i) signed_values[i] = sign(i) * values[i];
        return rows_.sum_of_rows(signed_values);
    }

    /// Finds how far the equations are from holding. True if the point is good enough.
    bool prepare() {
        const std::size_t count = rows_.rows();
        misses_ = margins(weights_of(at_));
        double objective = std::accumulate(at_.primal.data(), at_.primal.data() + loss_, 0.0);
        double worst = 0;
        for (std::size_t i = 0; i < count; ++i) {
            misses_[i] = 1 - misses_[i] - at_.primal[loss_ + i] + at_.primal[surplus_ + i];
            objective += std::abs(signed_costs_[i]) * at_.primal[loss_ + i];
            worst = std::max(worst, std::abs(misses_[i]));
        }
        const Vector found = correlations(&at_.dual[surplus_]);
        imbalance_ = found.back();
        dual_misses_.resize(loss_);
        for (std::size_t j = 0; j < loss_; ++j) {
            dual_misses_[j] = 1 + (j < features_ ? -found[j] : found[j - features_]) - at_.dual[j];
            worst = std::max(worst, std::abs(dual_misses_[j]));
        }
        products_ = std::inner_product(at_.primal.begin(), at_.primal.end(), at_.dual.begin(), 0.0);
        return products_ < 1e-9 * (objective + 1e-3) ||
               (products_ < 1e-8 * objective && worst < 1e-7);
    }

    /// The step that changes each product of partners by `wanted`.
    [[nodiscard]] Point direction(const Vector& wanted, const Cholesky& factor) const {
        const std::size_t count = rows_.rows();
        const auto& [x, z, bias] = at_;
        Vector pull(count);
        for (std::size_t i = 0; i < count; ++i)
            pull[i] = (misses_[i] - wanted[loss_ + i] / z[loss_ + i] +
                       wanted[surplus_ + i] / z[surplus_ + i]) *
                      inverse_omega_[i];
        Vector right = correlations(pull.data());
        const auto part = [&](std::size_t j) {
            return (wanted[j] - x[j] * dual_misses_[j]) / z[j];
        };
        for (std::size_t j = 0; j < features_; ++j)
            right[j] += (part(j) - part(features_ + j)) * inverse_theta_[j];
        right.back() += imbalance_;
        const Vector change = factor.solve(right);

        Point step{.primal = Vector(x.size()), .dual = Vector(x.size()), .bias = change.back()};
        const Vector moved = margins(change);
        for (std::size_t i = 0; i < count; ++i) {
            step.dual[surplus_ + i] = pull[i] - moved[i] * inverse_omega_[i];
            step.dual[loss_ + i] = -step.dual[surplus_ + i];
        }
        for (std::size_t j = 0; j < features_; ++j) {
            const double turned = (change[j] - part(j) + part(features_ + j)) * inverse_theta_[j];
            step.dual[j] = dual_misses_[j] - turned;
            step.dual[features_ + j] = dual_misses_[features_ + j] + turned;
        }
        for (std::size_t k = 0; k < x.size(); ++k)
            step.primal[k] = (wanted[k] - x[k] * step.dual[k]) / z[k];
        return step;
    }

    /// Predicts how far the products could fall, and then aims at a target that suits that. False
    /// if rounding has left no step.
    bool advance() {
        auto& [x, z, bias] = at_;
        inverse_omega_.resize(rows_.rows());
        inverse_theta_.assign(features_ + 1, 0);
        for (std::size_t i = 0; i < rows_.rows(); ++i)
            inverse_omega_[i] =
                1 / (x[loss_ + i] / z[loss_ + i] + x[surplus_ + i] / z[surplus_ + i]);
        for (std::size_t j = 0; j < features_; ++j)
            inverse_theta_[j] = 1 / (x[j] / z[j] + x[features_ + j] / z[features_ + j]);
        DoubleMatrix normal = ops_.make(features_ + 1, features_ + 1, {});
        rows_.add_gram(inverse_omega_, normal);
        ops_.change_diagonal(normal, 1 + 1e-13, inverse_theta_);
        const Cholesky factor(std::move(normal), ops_);

        Vector wanted(x.size());
        for (std::size_t k = 0; k < x.size(); ++k) wanted[k] = -x[k] * z[k];
        const Point guess = direction(wanted, factor);
        const double primal_reach = std::min(longest_step(x, guess.primal), 1.0);
        const double dual_reach = std::min(longest_step(z, guess.dual), 1.0);
        double reached = 0;
        for (std::size_t k = 0; k < x.size(); ++k)
            reached +=
                (x[k] + primal_reach * guess.primal[k]) * (z[k] + dual_reach * guess.dual[k]);
        const double target =
            std::pow(reached / products_, 3) * products_ / static_cast<double>(x.size());
        for (std::size_t k = 0; k < x.size(); ++k)
            wanted[k] += target - primal_reach * dual_reach * guess.primal[k] * guess.dual[k];

        const Point step = direction(wanted, factor);
        if (!std::isfinite(step.bias)) return false;
        const double primal_length = std::min(0.99 * longest_step(x, step.primal), 1.0);
        const double dual_length = std::min(0.99 * longest_step(z, step.dual), 1.0);
        for (std::size_t k = 0; k < x.size(); ++k) {
            x[k] += primal_length * step.primal[k];
            z[k] += dual_length * step.dual[k];
        }
        bias += primal_length * step.bias;
        return true;
    }

    const Design rows_;
    std::span<const double> signed_costs_;
    DenseOps& ops_;
    std::size_t features_;
    std::size_t loss_;  ///< Where those start among the partners.
    std::size_t surplus_;
    Point at_;
    Vector misses_;
    Vector dual_misses_;
    double imbalance_ = 0;
    double products_ = 0;
    Vector inverse_omega_;
    Vector inverse_theta_;
};

}  // namespace

LpPoint solve_small_lp(const Rows& rows, std::span<const double> signed_costs, Device& device) {
    return InteriorPoint(rows, signed_costs, device).solve();
}

}  // namespace lexatlas
