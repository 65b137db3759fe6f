#pragma once

#include <vector>

#include "compute/cpu/simd.hpp"
#include "compute/ops/kernel_ops.hpp"

namespace lexatlas::cpu {

/// The entries of a kernel table.
struct TableView {
    const float* entries;
    std::size_t stride;

    [[nodiscard]] const float* line(std::size_t number) const { return entries + number * stride; }
};

/// A task, or a working set of one, in the terms of compute/ops/smo_step.hpp.
struct SmoProblem {
    std::vector<Index> lines{};
    std::vector<Index> columns{};
    std::vector<SmoVariable> variables{};
    std::vector<double> slopes{};
};

/// A task's variables and slopes at its starting point; row r is in line r.
SmoProblem starting_point(const QpTask& task);

/// Writes a problem's point as LIBSVM's alpha and gradient, from place `first` on.
void store_point(const SmoProblem& problem, const QpTask& task, std::size_t first, QpState& state);

/// Sequential minimal optimisation on one thread. It keeps its memory from problem to problem.
class SmoSolver {
public:
    /// Steps until the gap is below the task's tolerance or `gain` times the first gap.
    QpProgress solve(const TableView& table, const QpTask& task, double gain,
                     std::size_t max_iterations, SmoProblem& problem);

private:
    struct Pair {
        Index rising = no_index;
        simd::Falling falling{};
    };

    void prepare(const TableView& table, const QpTask& task, SmoProblem& problem);
    void update_barriers(Index variable);
    const float* kernel_row(Index variable);
    Pair step_and_select(const Pair& last, double step);

    TableView table_{};
    const QpTask* task_ = nullptr;
    SmoProblem* problem_ = nullptr;
    std::size_t padded_ = 0;
    /// A nu problem pairs variables of one sign only, so it has barriers for each.
    std::size_t groups_ = 1;
    std::vector<float> rise_barriers_;
    std::vector<float> fall_barriers_;
    std::vector<float> diagonal_;
    std::array<double, 2> top_slopes_{};
    Buffer<float> rows_;  ///< Kernel rows, in order of first use.
    std::vector<Index> row_places_;
    std::size_t rows_used_ = 0;
};

}  // namespace lexatlas::cpu
