#pragma once

#include <functional>

#include "compute/context.hpp"
#include "svm/smo/one_against_one.hpp"

namespace lexatlas {

/// Gets one row's decision values from one decider, on any thread.
using DecisionSink =
    std::function<void(std::size_t decider, std::size_t row, std::span<const double> decisions)>;

/// Evaluates deciders whose expansions are all over `columns`, at each of `rows`. The dot products
/// are computed once for all of them, a few lines at a time.
void decide(std::span<const Decider> deciders, const Rows& columns, const Rows& rows,
            const DecisionSink& sink, Device& device);

/// Of evaluating so many functions of so many classes each, over `columns`, at so many rows.
Work deciding_work(const Matrix& columns, std::size_t rows, std::size_t classes,
                   std::size_t deciders = 1);

}  // namespace lexatlas
