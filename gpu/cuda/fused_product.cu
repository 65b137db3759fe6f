#include "gpu/cuda/dense.hpp"
#include "gpu/cuda/float_pair.cuh"
#include "gpu/cuda/kernel_function.cuh"
#include "gpu/cuda/launch.cuh"

namespace lexatlas::cuda {
namespace {

constexpr std::size_t most_features = 32;
constexpr unsigned staged = 128;
constexpr int own_rows = 2;
/// The columns are cut into this many parts, so that a few rows still fill the chip.
constexpr std::size_t parts = 16;

struct Points {
    const float4* rows;
    std::size_t row_count;
    const float4* columns;
    std::size_t column_count;
};

__device__ float add_measure(bool distance, float a, float b, float sum) {
    return distance ? fmaf(a - b, a - b, sum) : fmaf(a, b, sum);
}

/// A thread keeps two rows in registers, while its block stages one part's columns in shared
/// memory. Distances are direct and the sums wide, as in a dense table. Bound by arithmetic.
template <class Number, int Quads, bool Distance>
__global__ void __launch_bounds__(block_threads)
    multiply_points(Points points, KernelFunction kernel, const double* factors, double* partial) {
    __shared__ float4 columns[staged * Quads];
    __shared__ Number staged_factors[staged];
    const std::size_t first_row = thread_number() * own_rows;
    float4 rows[own_rows][Quads];
#pragma unroll
    for (int at = 0; at < own_rows * Quads; ++at)
        rows[at / Quads][at % Quads] =
            points.rows[min(first_row + at / Quads, points.row_count - 1) * Quads + at % Quads];
    Number sums[own_rows] = {};
    for (std::size_t first = std::size_t{blockIdx.y} * staged; first < points.column_count;
         first += parts * staged) {
        const auto count =
            static_cast<unsigned>(min(points.column_count - first, std::size_t{staged}));
        __syncthreads();
        for (unsigned at = threadIdx.x; at < count * Quads; at += block_threads)
            columns[at] = points.columns[first * Quads + at];
        if (threadIdx.x < count) staged_factors[threadIdx.x] = Number(factors[first + threadIdx.x]);
        __syncthreads();
#pragma unroll 2
        for (unsigned c = 0; c < count; ++c) {
            float values[own_rows] = {};
#pragma unroll
            for (int at = 0; at < Quads * own_rows; ++at) {
                const float4 a = rows[at % own_rows][at / own_rows];
                const float4 b = columns[c * Quads + at / own_rows];
                float& sum = values[at % own_rows];
                sum = add_measure(Distance, a.y, b.y, add_measure(Distance, a.x, b.x, sum));
                sum = add_measure(Distance, a.w, b.w, add_measure(Distance, a.z, b.z, sum));
            }
            apply_kernel(kernel, values);
#pragma unroll
            for (int r = 0; r < own_rows; ++r) sums[r] += staged_factors[c] * values[r];
        }
    }
    for (int r = 0; r < own_rows && first_row + r < points.row_count; ++r)
        partial[blockIdx.y * points.row_count + first_row + r] = static_cast<double>(sums[r]);
}

/// One thread per row.
__global__ void add_parts(const double* partial, std::size_t part_count, std::size_t count,
                          double* result) {
    if (thread_number() >= count) return;
    double sum = 0;
    for (std::size_t part = 0; part < part_count; ++part)
        sum += partial[part * count + thread_number()];
    result[thread_number()] = sum;
}

std::shared_ptr<Array<float>> padded(Gpu& gpu, const Rows& rows, std::size_t width) {
    return std::make_shared<Array<float>>(gpu, dense_copy(rows->host(), width).values);
}

template <class Number, bool Distance>
auto kernel_for(std::size_t width) {
    const std::array kernels{
        multiply_points<Number, 2, Distance>, multiply_points<Number, 4, Distance>,
        multiply_points<Number, 6, Distance>, multiply_points<Number, 8, Distance>};
    return kernels.at(width / 8 - 1);
}

template <bool Distance>
auto kernel_for(Gpu& gpu, std::size_t width) {
    return by_precision(gpu, kernel_for<double, Distance>(width),
                        kernel_for<FloatPair, Distance>(width));
}

}  // namespace

void add_up(const Array<double>& partial, const DoubleView& result) {
    launch(add_parts, thread_per(result.columns), partial.data(), partial.size() / result.columns,
           result.columns, result.data);
}

KernelOps::Product make_fused_product(Gpu& gpu, const TableSpec& spec, const Kernel& kernel,
                                      std::size_t block_rows) {
    const std::size_t features = spec.rows->shape().width;
    if (spec.layout == TableLayout::products && kernel.type == KernelType::rbf && features > 0 &&
        features <= 128 && block_rows <= 16)
        return make_split_product(gpu, spec, kernel.gamma);
    if (!spec.columns || features > most_features || block_rows > 6) return {};
    const std::size_t width = round_up(std::max<std::size_t>(features, 1), 8);
    const auto rows = padded(gpu, spec.rows, width);
    const auto columns = spec.rows == spec.columns ? rows : padded(gpu, spec.columns, width);
    const auto multiply =
        spec.measure == Measure::dot ? kernel_for<false>(gpu, width) : kernel_for<true>(gpu, width);
    return
        [&gpu, rows, columns, multiply, kernel](const DoubleView& block, const DoubleView& result) {
            const Points points{.rows = reinterpret_cast<const float4*>(rows->data()),
                                .row_count = result.columns,
                                .columns = reinterpret_cast<const float4*>(columns->data()),
                                .column_count = block.columns};
            const Array<double> partial(gpu, parts * points.row_count);
            for (std::size_t k = 0; k < block.rows; ++k) {
                launch(multiply, thread_per(divide_up(points.row_count, own_rows), parts), points,
                       KernelFunction::of(kernel), block.at(k, 0), partial.data());
                add_up(partial, result.some_rows(k, 1));
            }
        };
}

}  // namespace lexatlas::cuda
