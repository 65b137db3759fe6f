#pragma once

#include "compute/ops/smo_step.hpp"
#include "gpu/common/task_batch.hpp"
#include "gpu/cuda/kernel_function.cuh"

namespace lexatlas::cuda {

/// The arrays of some `Problems`, or one problem's part of them.
struct SmoArrays {
    TableView table;
    const Index* rows;
    std::int8_t* signs;
    float* weights;
    double* values;
    double* slopes;
};

struct SmoProblem : Problem, SmoArrays {
    [[nodiscard]] __device__ SmoVariable variable(Index number, double value, int sign) const {
        if (!weights) return smo_variable(value, sign, positive_bound, negative_bound);
        const double weight = weights[number];
        return smo_variable(value, sign, weight * positive_bound, weight * negative_bound);
    }
};

/// `Problems` as a kernel's argument.
struct ProblemsView {
    explicit ProblemsView(const Problems& problems)
        : list(problems.list.data()),
          all{.table = TableView::of(problems.table),
              .rows = problems.rows.data(),
              .signs = problems.signs.data(),
              .weights = problems.weights.data(),
              .values = problems.values.data(),
              .slopes = problems.slopes.data()} {}

    __device__ SmoProblem operator[](std::size_t number) const {
        SmoProblem problem{list[number], all};
        if (all.rows) {
            problem.rows += problem.first_variable;
        } else {
            problem.table.entries = all.table.line(problem.first_value);
        }
        problem.signs += problem.first_variable;
        if (all.weights) problem.weights += problem.first_variable;
        problem.values += problem.first_value;
        problem.slopes += problem.first_value;
        return problem;
    }

    const Problem* list;
    SmoArrays all;
};

}  // namespace lexatlas::cuda
