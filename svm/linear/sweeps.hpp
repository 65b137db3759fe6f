#pragma once

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "svm/linear/linear_problem.hpp"

namespace lexatlas {

/// Coordinate descent with shrinking (Hsieh et al. 2008). Returns the number of sweeps.
///
/// `visit(variable)` improves one, and returns how far it was from optimal. A negative value says
/// how firmly it rests at a bound. One that rests more firmly than any other was wrong is left out,
/// until those that remain have gained a digit.
template <class Visit>
std::size_t sweep(const std::vector<Index>& variables, const Stopping& stopping,
                  const Visit& visit) {
    Random random(stopping.seed);
    std::vector<Index> active = variables;
    double goal = stopping.tolerance;
    double recall_at = 0;
    double firm = INFINITY;
    for (std::size_t sweeps = 1; sweeps <= stopping.max_iterations; ++sweeps) {
        stop_if_asked();
        random.shuffle(active);
        const bool whole = active.size() == variables.size();
        double largest = 0;
        double sum = 0;
        std::erase_if(active, [&](Index variable) {
            const double violation = visit(variable);
            largest = std::max(largest, violation);
            sum += std::max(violation, 0.0);
            return -violation > firm;
        });
        if (stopping.relative && sweeps == 1) goal *= sum;
        const double error = stopping.relative ? sum : largest;
        if (whole && error <= goal) return sweeps;
        if (whole) recall_at = std::max(goal, error / 10);
        if (error <= recall_at) active = variables;
        firm = largest;
    }
    return stopping.max_iterations;
}

}  // namespace lexatlas
