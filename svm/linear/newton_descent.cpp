// Newton's method for a squared loss (Keerthi and DeCoste 2005), with each step from conjugate
// gradients. Over the examples that miss their goals:
//
//     g = w + sum of 2 cost_i excess_i x_i,    H = I + sum of 2 cost_i x_i x_i'
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "svm/linear/linear_problem.hpp"

namespace lexatlas {
namespace {

using Point = std::vector<double>;

double inner(const Point& a, const Point& b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

void move_by(Point& point, double length, const Point& direction) {
    for (std::size_t j = 0; j < point.size(); ++j) point[j] += length * direction[j];
}

class NewtonDescent {
public:
    NewtonDescent(const BiasedRows& rows, std::span<const Goal> goals)
        : rows_(rows), goals_(goals), weights_(rows.width()), outputs_(rows.size()) {}

    Hyperplanes solve(const Stopping& stopping) {
        Point slope = gradient();
        const double goal = stopping.tolerance * std::sqrt(inner(slope, slope));
        std::size_t steps = 0;
        while (steps < stopping.max_iterations && std::sqrt(inner(slope, slope)) > goal) {
            ++steps;
            if (!search_line(direction(slope))) break;
            slope = gradient();
        }
        return {.weights = std::move(weights_), .iterations = steps};
    }

private:
    /// `start` and what `add(example, sums)` adds for each that misses its goal. The examples are
    /// cut into parts by size alone, so the threads change no bit.
    template <class Add>
    [[nodiscard]] Point sum_over_missed(Point start, const Add& add) const {
        const std::size_t worthwhile = std::max<std::size_t>(16 * rows_.width(), 1 << 16);
        std::vector<Point> parts(std::clamp<std::size_t>(rows_.nonzeros() / worthwhile, 1, 64));
        parallel_for(parts.size(), [&](std::size_t p) {
            parts[p].resize(start.size());
            const std::size_t last = missed_.size() * (p + 1) / parts.size();
            for (std::size_t at = missed_.size() * p / parts.size(); at < last; ++at)
                add(missed_[at], parts[p]);
        });
        for (const Point& part : parts) move_by(start, 1, part);
        return start;
    }

    Point gradient() {
        missed_.clear();
        for (Index i = 0; i < rows_.size(); ++i) {
            if (goals_[i].squared_loss(outputs_[i]) > 0) missed_.push_back(i);
        }
        return sum_over_missed(weights_, [&](Index i, Point& sums) {
            rows_.add(i, 2 * goals_[i].cost * goals_[i].excess(outputs_[i]), sums);
        });
    }

    /// Roughly -H^-1 g. H's diagonal evens out the features' scales, but in full it harms rows of
    /// terms, so it is mixed with I (Hsia, Chiang and Lin 2018).
    [[nodiscard]] Point direction(const Point& slope) const {
        constexpr double mixture = 0.01;
        constexpr double gain = 0.1;
        const Point scales = sum_over_missed(Point(slope.size(), 1), [&](Index i, Point& sums) {
            const double factor = mixture * 2 * goals_[i].cost;
            rows_.walk(i, [&](std::size_t j, double value) { sums[j] += factor * value * value; });
        });
        Point step(slope.size());
        Point residual = slope;
        Point scaled(slope.size());
        Point search(slope.size());
        double goal = 0;
        double last_size = INFINITY;
        for (std::size_t round = 0; round < 2 * slope.size(); ++round) {
            std::ranges::transform(residual, scales, scaled.begin(), std::divides{});
            const double size = inner(residual, scaled);
            if (round == 0) goal = gain * gain * size;
            if (!(size > goal)) break;
            for (std::size_t j = 0; j < search.size(); ++j)
                search[j] = size / last_size * search[j] - scaled[j];
            const Point bent = sum_over_missed(search, [&](Index i, Point& sums) {
                rows_.add(i, 2 * goals_[i].cost * rows_.dot(i, search), sums);
            });
            const double length = size / inner(search, bent);
            move_by(step, length, search);
            move_by(residual, length, bent);
            last_size = size;
        }
        return step;
    }

    /// Along a line the objective is convex and piecewise quadratic, so Newton's method within a
    /// bracket finds its least. False if rounding leaves nothing to gain.
    bool search_line(const Point& step) {
        Point changes(rows_.size());
        parallel_for(rows_.size(), [&](std::size_t i) { changes[i] = rows_.dot(i, step); });
        const double along = inner(weights_, step);
        const double square = inner(step, step);
        const auto derivatives = [&](double length) {
            std::pair<double, double> at{along + length * square, square};
            for (std::size_t i = 0; i < changes.size(); ++i) {
                const double excess = goals_[i].excess(outputs_[i] + length * changes[i]);
                at.first += 2 * goals_[i].cost * changes[i] * excess;
                at.second += excess == 0 ? 0 : 2 * goals_[i].cost * changes[i] * changes[i];
            }
            return at;
        };
        const double steepest = derivatives(0).first;
        if (!(steepest < 0)) return false;
        double length = 1;
        double shortest = 0;
        double longest = INFINITY;
        for (int trial = 0; trial < 50; ++trial) {
            const auto [slope, curvature] = derivatives(length);
            if (std::abs(slope) <= -0.01 * steepest) break;
            (slope < 0 ? shortest : longest) = length;
            length -= slope / curvature;
            if (length < shortest || length > longest) length = std::midpoint(shortest, longest);
        }
        move_by(weights_, length, step);
        move_by(outputs_, length, changes);
        return length * length * square > 1e-28 * inner(weights_, weights_);
    }

    const BiasedRows& rows_;
    std::span<const Goal> goals_;
    Point weights_;
    Point outputs_;
    std::vector<Index> missed_;
};

}  // namespace

Hyperplanes descend_by_newton(const BiasedRows& rows, std::span<const Goal> goals,
                              const Stopping& stopping) {
    return NewtonDescent(rows, goals).solve(stopping);
}

}  // namespace lexatlas
