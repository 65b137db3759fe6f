// A Gaussian kernel's matrix times a vector, with the dot products on the tensor cores.
#include <bit>
#include <numbers>

#include "gpu/cuda/dense.hpp"
#include "gpu/cuda/split_rows.cuh"

namespace lexatlas::cuda {
namespace {

/// Columns whose terms a lane sums in single precision.
constexpr unsigned run_columns = 128;
constexpr std::size_t column_parts = 16;

/// K(x, y) = 2 ^ (2 g x . y - g |x|^2) 2 ^ (-g |y|^2), where g = gamma / ln 2. The layout is chosen
/// only where g |y|^2 is small, so neither part leaves a float's range.
struct alignas(8) Term {
    float scale;
    float factor;  ///< Times the second part.
};

struct alignas(16) TermPair {
    Term left;
    Term right;
};

/// One thread per column. Those that fill up the last run add nothing.
__global__ void prepare_terms(SplitView columns, float g, const double* factors, std::size_t count,
                              Term* terms) {
    const std::size_t c = thread_number();
    if (c >= count) return;
    terms[c] =
        c >= columns.rows
            ? Term{}
            : Term{.scale = columns.sizes[c].scale,
                   .factor = static_cast<float>(factors[c]) * exp2f(-g * columns.sizes[c].square)};
}

constexpr unsigned octets_for(unsigned chunks) {
    return chunks <= 1 ? 8 : 4;
}

/// A warp keeps some octets of rows in registers, and walks one part of the columns. Bound by the
/// exponentials up to 32 features, and then by the tensor cores.
template <unsigned Chunks, unsigned Octets = octets_for(Chunks)>
__global__ void __launch_bounds__(block_threads, Chunks <= 2 ? 2 : 1)
    multiply_split(SplitView rows, SplitView columns, float g, const Term* terms, double* partial) {
    const unsigned quad = lane_number() / 4;
    const std::size_t first_row = warp_number() * 8 * Octets + quad;
    uint4 pieces[Octets][Chunks];
    float scales[Octets];
    float exponents[Octets];
#pragma unroll
    for (unsigned r = 0; r < Octets; ++r) {
        const std::size_t row = min(first_row + 8UL * r, rows.rows - 1);
        scales[r] = 2 * g * rows.sizes[row].scale;
        exponents[r] = -g * rows.sizes[row].square;
#pragma unroll
        for (unsigned k = 0; k < Chunks; ++k)
            pieces[r][k] = k < rows.chunks ? rows.piece(k, row) : uint4{};
    }
    const auto value = [&](unsigned r, float product, const Term& term) {
        return power_of_two(fmaf(product * term.scale, scales[r], exponents[r]));
    };
    const auto last_column = static_cast<Index>(columns.rows - 1);
    const uint4* starts[Chunks];
#pragma unroll
    for (unsigned k = 0; k < Chunks; ++k) starts[k] = columns.place(min(k, rows.chunks - 1), 0);

    double totals[Octets] = {};
    for (Index run = blockIdx.y * run_columns; run <= last_column;
         run += column_parts * run_columns) {
        float sums[Octets] = {};
        const TermPair* const pairs =
            reinterpret_cast<const TermPair*>(terms + run) + lane_number() % 4;
#pragma unroll 4
        for (unsigned offset = 0; offset < run_columns; offset += 8) {
            const std::size_t own = min(run + offset + quad, last_column);
            uint4 column[Chunks];
#pragma unroll
            for (unsigned k = 0; k < Chunks; ++k) column[k] = __ldg(starts[k] + 4 * own);
            const auto [left, right] = pairs[offset / 2];
#pragma unroll
            for (unsigned r = 0; r < Octets; r += 2) {
                float4 dots = chunk_product(pieces[r][0], pieces[r + 1][0], column[0]);
#pragma unroll
                for (unsigned k = 1; k < Chunks; ++k)
                    dots += chunk_product(pieces[r][k], pieces[r + 1][k], column[k]);
                sums[r] += value(r, dots.x, left) * left.factor;
                sums[r] += value(r, dots.y, right) * right.factor;
                sums[r + 1] += value(r + 1, dots.z, left) * left.factor;
                sums[r + 1] += value(r + 1, dots.w, right) * right.factor;
            }
        }
#pragma unroll
        for (unsigned r = 0; r < Octets; ++r) totals[r] += sums[r];
    }
#pragma unroll
    for (unsigned r = 0; r < Octets; ++r) {
        totals[r] += __shfl_xor_sync(all_lanes, totals[r], 1);
        totals[r] += __shfl_xor_sync(all_lanes, totals[r], 2);
        if (lane_number() % 4 == 0 && first_row + 8UL * r < rows.rows)
            partial[blockIdx.y * rows.rows + first_row + 8UL * r] = totals[r];
    }
}

}  // namespace

KernelOps::Product make_split_product(Gpu& gpu, const TableSpec& spec, double gamma) {
    const auto rows = std::make_shared<SplitRows>(gpu, spec.rows);
    const auto columns =
        spec.rows == spec.columns ? rows : std::make_shared<SplitRows>(gpu, spec.columns);
    const auto g = static_cast<float>(gamma * std::numbers::log2e);
    return [&gpu, rows, columns, g](const DoubleView& block, const DoubleView& result) {
        const std::array kernels{multiply_split<1>, multiply_split<2>, multiply_split<4>,
                                 multiply_split<8>};
        const unsigned chunks = std::bit_ceil(rows->view().chunks);
        const Array<Term> terms(gpu, round_up(block.columns, run_columns));
        const Array<double> partial(gpu, column_parts * result.columns);
        for (std::size_t k = 0; k < block.rows; ++k) {
            launch(gpu, prepare_terms, thread_per(terms.size()), columns->view(), g, block.at(k, 0),
                   terms.size(), terms);
            launch(gpu, kernels.at(std::countr_zero(chunks)),
                   warp_per(divide_up(result.columns, std::size_t{8} * octets_for(chunks)),
                            column_parts),
                   rows->view(), columns->view(), g, terms, partial);
            add_up(partial, result.some_rows(k, 1));
        }
    };
}

}  // namespace lexatlas::cuda
