#pragma once

#include "compute/ops/smo_step.hpp"
#include "gpu/cuda/kernel_function.cuh"
#include "gpu/cuda/measurer.hpp"

namespace lexatlas::cuda {

/// The most variables that one block can hold.
std::size_t largest_block_problem(const Gpu& gpu);

/// A task, or a working set of one, in device memory and in the terms of compute/ops/smo_step.hpp.
struct SmoProblem {
    TableView table;
    KernelFunction kernel;
    Index size;
    const Index* rows;         ///< Each variable's line and column. Null: its own number.
    const std::int8_t* signs;  ///< 0 marks an empty slot.
    double* values;
    double* slopes;
    double positive_bound;
    double negative_bound;
    bool nu;
    /// The solver stops at a gap below `tolerance` or `gain` times the first.
    float tolerance;
    float gain;
    std::uint32_t max_iterations;

    [[nodiscard]] __device__ SmoVariable variable(double value, int sign) const {
        return smo_variable(value, sign, positive_bound, negative_bound);
    }
};

/// A batch of tasks in device memory, at their starting points.
class TaskBatch {
public:
    TaskBatch(Gpu& gpu, const TableView& table, std::span<const QpTask> tasks);

    [[nodiscard]] const std::vector<SmoProblem>& problems() const { return problems_; }
    [[nodiscard]] const Array<SmoProblem>& device_problems() const { return device_problems_; }
    [[nodiscard]] std::size_t largest() const { return largest_; }

    /// The present points as LIBSVM's alpha and gradient. The batch is spent afterwards.
    [[nodiscard]] QpState finish() const;

private:
    void switch_convention() const;

    Array<Index> rows_;
    Array<std::int8_t> signs_;
    Array<double> values_;
    Array<double> slopes_;
    std::vector<SmoProblem> problems_;
    Array<SmoProblem> device_problems_;
    std::size_t largest_ = 0;
};

/// Solves `problems[chosen[i]]` into `progress[chosen[i]]`, one block each. None is larger than
/// `largest`, and `nu` says whether any is a nu problem.
void solve_in_blocks(const SmoProblem* problems, const Array<Index>& chosen, std::size_t largest,
                     bool nu, QpProgress* progress);

}  // namespace lexatlas::cuda
