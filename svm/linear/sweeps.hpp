#pragma once

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "svm/linear/linear_problem.hpp"

namespace lexatlas {

/// Coordinate descent with shrinking (Hsieh et al. 2008). Returns the number of sweeps.
///
/// `visit(variable, whole)` improves one, and returns how far it was from optimal. A negative value
/// says how firmly it rests at a bound. Where that is over `caution` times the last sweep's worst,
/// it is left out until the others have made some progress. Then comes a `whole` sweep, and only
/// such a one can end the descent.
template <class Visit>
std::size_t sweep(const std::vector<Index>& variables, const Stopping& stopping, double caution,
                  const Visit& visit) {
    Random random(stopping.seed);
    std::vector<Index> active;
    double goal = stopping.tolerance;
    double recall_at = 0;
    double firm = INFINITY;
    bool whole = true;
    for (std::size_t sweeps = 1; sweeps <= stopping.max_iterations; ++sweeps) {
        stop_if_asked();
        if (whole) active = variables;
        random.shuffle(active);
        double largest = 0;
        double sum = 0;
        std::erase_if(active, [&](Index variable) {
            const double violation = visit(variable, whole);
            largest = std::max(largest, violation);
            sum += std::max(violation, 0.0);
            return -violation > firm;
        });
        if (stopping.relative && sweeps == 1) goal *= sum;
        const double error = stopping.relative ? sum : largest;
        if (whole && error <= goal) return sweeps;
        if (whole) recall_at = std::max(goal, error / 10);
        whole = error <= recall_at;
        firm = caution * largest;
    }
    return stopping.max_iterations;
}

}  // namespace lexatlas
