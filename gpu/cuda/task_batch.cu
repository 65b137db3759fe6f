#include <algorithm>
#include <unordered_map>

#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/smo.cuh"

namespace lexatlas::cuda {
namespace {

/// One block per task.
__global__ void fill_gradients(const SmoProblem* problems) {
    const SmoProblem problem = problems[blockIdx.x];
    for (Index i = threadIdx.x; i < problem.size; i += block_threads) problem.slopes[i] = -1;
}

/// One block per task: (a, gradient) <-> (y a, -y gradient), which is its own inverse.
__global__ void multiply_by_signs(const SmoProblem* problems) {
    const SmoProblem problem = problems[blockIdx.x];
    for (Index i = threadIdx.x; i < problem.size; i += block_threads) {
        problem.values[i] = problem.values[i] == 0 ? 0 : problem.values[i] * problem.signs[i];
        problem.slopes[i] *= -problem.signs[i];
    }
}

}  // namespace

TaskBatch::TaskBatch(Gpu& gpu, const TableView& table, std::span<const QpTask> tasks) {
    // The cells of a grid search share their variables, which are then copied once.
    std::unordered_map<const QpVariables*, std::size_t> places;
    std::vector<Index> rows;
    std::vector<std::int8_t> signs;
    std::size_t total = 0;
    for (const QpTask& task : tasks) {
        const QpVariables& variables = *task.variables;
        if (places.emplace(&variables, rows.size()).second) {
            rows.insert(rows.end(), variables.rows.begin(), variables.rows.end());
            signs.insert(signs.end(), variables.signs.begin(), variables.signs.end());
        }
        total += task.size();
        largest_ = std::max(largest_, task.size());
    }
    rows_ = {gpu, rows};
    signs_ = {gpu, signs};
    values_ = zeros<double>(gpu, total);
    slopes_ = {gpu, total};

    std::size_t first = 0;
    for (const QpTask& task : tasks) {
        const std::size_t place = places[task.variables.get()];
        problems_.push_back({.table = table,
                             .kernel = KernelFunction::of(task.kernel),
                             .size = static_cast<Index>(task.size()),
                             .rows = rows_.data() + place,
                             .signs = signs_.data() + place,
                             .values = values_.data() + first,
                             .slopes = slopes_.data() + first,
                             .positive_bound = task.positive_bound,
                             .negative_bound = task.negative_bound,
                             .nu = task.nu,
                             .tolerance = static_cast<float>(task.tolerance),
                             .gain = 0,
                             .max_iterations = static_cast<std::uint32_t>(
                                 std::min<std::size_t>(task.max_iterations, UINT32_MAX))});
        first += task.size();
    }
    device_problems_ = {gpu, problems_};

    launch(fill_gradients, {.blocks = dim3(tasks.size())}, device_problems_.data());
    first = 0;
    for (const QpTask& task : tasks) {
        values_.upload(task.alpha, first);
        slopes_.upload(task.gradient, first);
        first += task.size();
    }
    switch_convention();
}

void TaskBatch::switch_convention() const {
    launch(multiply_by_signs, {.blocks = dim3(problems_.size())}, device_problems_.data());
}

QpState TaskBatch::finish() const {
    switch_convention();
    return {.alpha = values_.download(), .gradient = slopes_.download()};
}

}  // namespace lexatlas::cuda
