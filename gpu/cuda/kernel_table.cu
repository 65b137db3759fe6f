#include "gpu/cuda/kernel_table.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "gpu/cuda/decomposition.hpp"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/smo.cuh"

namespace lexatlas::cuda {
namespace {

constexpr int lines_together = 8;
constexpr unsigned expand_threads = 128;

struct ExpansionView {
    KernelFunction kernel;
    const Index* columns;
    const Index* class_starts;
    const double* coefficients;
    Index classes;
    Index lanes;  ///< The coefficients of a support vector that one block takes: a power of two.
};

/// One block per 8 lines, class and run of coefficients. The threads first stage kernel values,
/// one support vector each; then each takes one coefficient of every so many support vectors.
/// Bound by reading the table with two classes, and by arithmetic with many.
__global__ void __launch_bounds__(expand_threads)
    expand_classes(TableView table, const Index* lines, std::size_t count, ExpansionView expansion,
                   double* decisions) {
    __shared__ double staged[lines_together][expand_threads];
    const std::size_t first_line = std::size_t{blockIdx.x} * lines_together;
    const Index others = expansion.classes - 1;
    const Index k = blockIdx.z * expansion.lanes + threadIdx.x % expansion.lanes;
    const Index last = expansion.class_starts[blockIdx.y + 1];

    double sums[lines_together] = {};
    for (Index first = expansion.class_starts[blockIdx.y]; first < last; first += expand_threads) {
        const Index column = expansion.columns[min(first + threadIdx.x, last - 1)];
        float values[lines_together];
#pragma unroll
        for (int i = 0; i < lines_together; ++i) {
            values[i] = table.line(lines[min(first_line + i, count - 1)])[column];
        }
        expansion.kernel.apply(values);
#pragma unroll
        for (int i = 0; i < lines_together; ++i) staged[i][threadIdx.x] = values[i];
        __syncthreads();
        const Index staged_count = k < others ? min(last - first, expand_threads) : 0;
#pragma unroll 4
        for (Index s = threadIdx.x / expansion.lanes; s < staged_count;
             s += expand_threads / expansion.lanes) {
            const double coefficient = expansion.coefficients[std::size_t{first + s} * others + k];
#pragma unroll
            for (int i = 0; i < lines_together; ++i) sums[i] += coefficient * staged[i][s];
        }
        __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < lines_together; ++i) staged[i][threadIdx.x] = sums[i];
    __syncthreads();
    if (threadIdx.x >= expansion.lanes || k >= others) return;
    const std::size_t pairs = std::size_t{expansion.classes} * others / 2;
    const std::size_t pair = pair_of_coefficient(blockIdx.y, k, expansion.classes);
    for (std::size_t i = 0; i < lines_together && first_line + i < count; ++i) {
        double total = 0;
        for (Index at = threadIdx.x; at < expand_threads; at += expansion.lanes)
            total += staged[i][at];
        // Two blocks add to each zero, and their order cannot matter.
        atomicAdd(&decisions[(first_line + i) * pairs + pair], total);
    }
}

/// One thread per entry.
__global__ void evaluate_entries(TableView table, KernelFunction kernel, DoubleView values) {
    const std::size_t line = thread_number() / values.columns;
    const std::size_t column = thread_number() % values.columns;
    if (line >= values.rows) return;
    float value[] = {table.line(line)[column]};
    kernel.apply(value);
    *values.at(line, column) = value[0];
}

class CudaKernelTable final : public KernelTable {
public:
    CudaKernelTable(Gpu& gpu, const TableSpec& spec)
        : gpu_(gpu),
          width_(spec.width()),
          stride_(round_up(width_, warp_size)),
          measurer_(make_measurer(gpu, spec)),
          entries_(gpu, spec.lines * stride_) {}

    void fill(std::span<const Index> rows, std::span<const Index> lines) override {
        const Array<Index> device_rows(gpu_, rows);
        const Array<Index> device_lines(gpu_, lines);
        measurer_->measure({.rows = device_rows.data(),
                            .lines = device_lines.data(),
                            .count = rows.size(),
                            .table = view(),
                            .width = width_});
    }

    void evaluate(const Kernel& kernel, const DoubleView& values) override {
        launch(evaluate_entries, thread_per(values.rows * values.columns), view(),
               KernelFunction::of(kernel), values);
    }

    QpResults solve(std::span<const QpTask> tasks) override {
        const TaskBatch batch(gpu_, view(), tasks);
        const Array<QpProgress> progress(gpu_, tasks.size());
        // Tasks of like size go together, so that no block is much larger than it needs to be.
        std::map<std::size_t, std::vector<Index>, std::greater<>> size_classes;
        for (Index t = 0; t < tasks.size(); ++t) {
            size_classes[std::bit_ceil(std::max<std::size_t>(tasks[t].size(), 512))].push_back(t);
        }
        const bool nu = std::ranges::any_of(tasks, &QpTask::nu);
        for (const auto& [bound, members] : size_classes) {
            std::size_t largest = 0;
            for (const Index t : members) largest = std::max(largest, tasks[t].size());
            solve_in_blocks(batch.device_problems().data(), {gpu_, members}, largest, nu,
                            progress.data());
        }
        return {.state = batch.finish(), .progress = progress.download<std::vector<QpProgress>>()};
    }

    std::unique_ptr<Decomposition> decompose(std::span<const QpTask> tasks,
                                             std::size_t size) override {
        return make_decomposition(gpu_, view(), tasks, size);
    }

    Buffer<double> expand(const std::shared_ptr<const Expansion>& expansion,
                          std::span<const Index> lines) override {
        if (expansion != expansion_) {
            coefficients_ = {};
            coefficients_ = {gpu_, expansion->coefficients};
            columns_ = {gpu_, expansion->columns};
            class_starts_ = {gpu_, expansion->class_starts};
            expansion_ = expansion;
        }
        const auto classes = static_cast<Index>(expansion->classes());
        const Index lanes = std::min(std::bit_ceil(classes - 1), expand_threads);
        const Array<Index> device_lines(gpu_, lines);
        const Array<double> decisions = zeros<double>(gpu_, lines.size() * expansion->pairs());
        launch(expand_classes,
               {.blocks = dim3(divide_up(lines.size(), lines_together), classes,
                               divide_up(classes - 1, lanes)),
                .threads = dim3(expand_threads)},
               view(), device_lines.data(), lines.size(),
               ExpansionView{.kernel = KernelFunction::of(expansion->kernel),
                             .columns = columns_.data(),
                             .class_starts = class_starts_.data(),
                             .coefficients = coefficients_.data(),
                             .classes = classes,
                             .lanes = lanes},
               decisions.data());
        return decisions.download();
    }

private:
    [[nodiscard]] TableView view() const { return {.entries = entries_.data(), .stride = stride_}; }

    Gpu& gpu_;
    Index width_;
    std::size_t stride_;
    std::unique_ptr<Measurer> measurer_;
    Array<float> entries_;
    // The last expansion, kept on the device from one batch of lines to the next.
    std::shared_ptr<const Expansion> expansion_;
    Array<Index> columns_;
    Array<Index> class_starts_;
    Array<double> coefficients_;
};

}  // namespace

KernelLimits kernel_limits(const Gpu& gpu) {
    return {.whole_task = largest_block_problem(gpu),
            .working_set = 1024,
            .shared_table = std::size_t{8} << 30,
            .scratch_lines = std::size_t{1} << 30};
}

std::unique_ptr<KernelTable> make_table(Gpu& gpu, const TableSpec& spec) {
    return std::make_unique<CudaKernelTable>(gpu, spec);
}

}  // namespace lexatlas::cuda
