#include "gpu/common/kernel_table.hpp"

#include "gpu/cuda/float_pair.cuh"
#include "gpu/cuda/kernel_function.cuh"
#include "gpu/cuda/launch.cuh"

namespace lexatlas::gpu {

using namespace cuda;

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
template <class Number>
__global__ void __launch_bounds__(expand_threads)
    expand_classes(TableView table, const Index* lines, std::size_t count, ExpansionView expansion,
                   double* decisions) {
    __shared__ Number staged[lines_together][expand_threads];
    const std::size_t first_line = std::size_t{blockIdx.x} * lines_together;
    const Index others = expansion.classes - 1;
    const Index k = blockIdx.z * expansion.lanes + threadIdx.x % expansion.lanes;
    const Index last = expansion.class_starts[blockIdx.y + 1];

    Number sums[lines_together] = {};
    for (Index first = expansion.class_starts[blockIdx.y]; first < last; first += expand_threads) {
        const Index column = expansion.columns[min(first + threadIdx.x, last - 1)];
        float values[lines_together];
#pragma unroll
        for (int i = 0; i < lines_together; ++i) {
            values[i] = table.line(lines[min(first_line + i, count - 1)])[column];
        }
        apply_kernel(expansion.kernel, values);
#pragma unroll
        for (int i = 0; i < lines_together; ++i) staged[i][threadIdx.x] = Number(values[i]);
        __syncthreads();
        const Index staged_count = k < others ? min(last - first, expand_threads) : 0;
#pragma unroll 4
        for (Index s = threadIdx.x / expansion.lanes; s < staged_count;
             s += expand_threads / expansion.lanes) {
            const auto coefficient =
                Number(expansion.coefficients[std::size_t{first + s} * others + k]);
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
        Number total{};
        for (Index at = threadIdx.x; at < expand_threads; at += expansion.lanes)
            total += staged[i][at];
        // Two blocks add to each zero, and their order cannot matter.
        atomicAdd(&decisions[(first_line + i) * pairs + pair], static_cast<double>(total));
    }
}

/// One thread per entry.
__global__ void evaluate_entries(TableView table, KernelFunction kernel, DoubleView values) {
    const std::size_t line = thread_number() / values.columns;
    const std::size_t column = thread_number() % values.columns;
    if (line >= values.rows) return;
    float value[] = {table.line(line)[column]};
    apply_kernel(kernel, value);
    *values.at(line, column) = value[0];
}

}  // namespace

void GpuKernelTable::evaluate(const Kernel& kernel, const DoubleView& values) {
    launch(gpu_, evaluate_entries, thread_per(values.rows * values.columns), TableView::of(table_),
           KernelFunction::of(kernel), values);
}

void GpuKernelTable::add_decisions(const Array<Index>& lines, const Array<double>& decisions) {
    const auto classes = static_cast<Index>(expansion_->classes());
    const Index lanes = std::min(std::bit_ceil(classes - 1), expand_threads);
    launch(gpu_, by_precision(gpu_, expand_classes<double>, expand_classes<FloatPair>),
           {.blocks = dim3(divide_up(lines.size(), lines_together), classes,
                           divide_up(classes - 1, lanes)),
            .threads = dim3(expand_threads)},
           TableView::of(table_), lines, lines.size(),
           ExpansionView{.kernel = KernelFunction::of(expansion_->kernel),
                         .columns = columns_.data(),
                         .class_starts = class_starts_.data(),
                         .coefficients = coefficients_.data(),
                         .classes = classes,
                         .lanes = lanes},
           decisions);
}

}  // namespace lexatlas::gpu
