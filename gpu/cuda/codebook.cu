#include "gpu/common/codebook.hpp"

#include "gpu/cuda/launch.cuh"

namespace lexatlas::gpu {

using namespace cuda;

namespace {

/// A codebook as a kernel's argument.
struct Tiles {
    Bfloat16* weights;
    std::size_t terms;

    [[nodiscard]] __device__ Bfloat16* at(std::size_t term, std::size_t unit) const {
        return weights + (unit / tile_units * terms + term) * tile_units + unit % tile_units;
    }
};

/// One warp per term.
__global__ void scale_terms(MatrixView postings, float* scales) {
    const std::size_t term = warp_number();
    if (term >= postings.rows) return;
    float total = 0;
    for (auto at = postings.offsets[term] + lane_number(); at < postings.offsets[term + 1];
         at += warp_size) {
        total += fabsf(postings.values[at]);
    }
    total = warp_sum(total);
    if (lane_number() == 0) scales[term] = total > 1e-25F ? fixed_one / total : 1;
}

/// One thread per drawn document.
__global__ void place_winners(const Index* drawn, std::size_t count, Thinning thinning,
                              Index* winners) {
    if (const std::size_t i = thread_number(); i < count) winners[thinning.document(i)] = drawn[i];
}

/// A block adds a term's postings to their winners' sums. The commonest term sets the kernel's
/// time, so each thread keeps many loads in flight.
__device__ void add_postings(const MatrixView& postings, std::size_t term, float scale,
                             const Index* winners, int* sums) {
    constexpr std::size_t in_flight = 12;
    const std::uint64_t start = postings.offsets[term];
    const std::uint64_t last = postings.offsets[term + 1];
    for (auto first = start + threadIdx.x; first < last; first += in_flight * block_threads) {
        Index units[in_flight];
        float values[in_flight];
#pragma unroll
        for (std::size_t k = 0; k < in_flight; ++k) {
            const std::uint64_t at = first + k * block_threads;
            units[k] = at < last && postings.columns ? __ldg(postings.columns + at) : at - start;
            values[k] = at < last ? __ldg(postings.values + at) : 0;
        }
#pragma unroll
        for (std::size_t k = 0; k < in_flight; ++k)
            units[k] = first + k * block_threads < last ? __ldg(winners + units[k]) : no_index;
#pragma unroll
        for (std::size_t k = 0; k < in_flight; ++k) {
            if (units[k] != no_index)
                atomicAdd(&sums[units[k]], nearest_integer(values[k] * scale));
        }
    }
}

/// For each row and half step: the sums of that half step's units, blurred down the column.
__device__ void blur_down_columns(const Blur& blur, const float* taps, const int* sums,
                                  float* blurred) {
    for (int unit = static_cast<int>(threadIdx.x); unit < blur.rows * blur.columns;
         unit += block_threads) {
        const int y = unit / blur.columns;
        float same_phase = taps[0] * static_cast<float>(sums[unit]);
        float other_phase = 0;
        for (int k = 1; k <= blur.vertical_reach; ++k) {
            const int above = y - k >= 0 ? sums[unit - k * blur.columns] : 0;
            const int below = y + k < blur.rows ? sums[unit + k * blur.columns] : 0;
            const float part = taps[k] * static_cast<float>(above + below);
            if (k % blur.phases == 0) {
                same_phase += part;
            } else {
                other_phase += part;
            }
        }
        const int phase = y & (blur.phases - 1);
        blurred[unit * blur.phases + phase] = same_phase;
        if (blur.phases == 2) blurred[2 * unit + 1 - phase] = other_phase;
    }
}

__device__ float blur_along_row(const Blur& blur, const float* taps, const float* blurred,
                                int unit) {
    const int y = unit / blur.columns;
    const int length = blur.columns * blur.phases;
    const float* row = blurred + static_cast<std::ptrdiff_t>(y) * length;
    const int centre = (unit - y * blur.columns) * blur.phases + (y & (blur.phases - 1));
    const int half_steps = 2 / blur.phases;
    float sum = taps[0] * row[centre];
    for (int k = 1, tap = half_steps; tap <= blur.horizontal_reach; ++k, tap += half_steps) {
        const float left = centre - k >= 0 ? row[centre - k] : 0;
        const float right = centre + k < length ? row[centre + k] : 0;
        sum += taps[tap] * (left + right);
    }
    return sum;
}

/// One block per term, in turn: fixed-point sums per unit, then the separable blur. Each block also
/// sums the squares of its weights per unit. Bound by shared memory; a map too large for that works
/// in `spill`, in global memory.
template <bool Spills>
__global__ void __launch_bounds__(block_threads)
    rebuild_terms(MatrixView postings, const float* fixed_scales, const Index* winners, Blur blur,
                  const float* vertical, const float* horizontal, Tiles tiles, float* spill,
                  float* block_squares) {
    extern __shared__ float shared[];
    const int units = blur.rows * blur.columns;
    float* const blurred =
        Spills ? spill + std::size_t{blockIdx.x} * units * (blur.phases + 1) : shared;
    int* const sums =
        reinterpret_cast<int*>(blurred + static_cast<std::ptrdiff_t>(units) * blur.phases);
    float* const squares = block_squares + std::size_t{blockIdx.x} * units;
    const auto first_unit = static_cast<int>(threadIdx.x);

    for (int unit = first_unit; unit < units; unit += block_threads) sums[unit] = 0;
    for (std::size_t term = blockIdx.x; term < postings.rows; term += gridDim.x) {
        const float scale = fixed_scales[term];
        __syncthreads();
        add_postings(postings, term, scale, winners, sums);
        __syncthreads();
        blur_down_columns(blur, vertical, sums, blurred);
        __syncthreads();
        const float unscale = 1 / scale;
        for (int unit = first_unit; unit < units; unit += block_threads) {
            const Bfloat16 rounded =
                to_bfloat16(blur_along_row(blur, horizontal, blurred, unit) * unscale);
            *tiles.at(term, unit) = rounded;
            const float weight = from_bfloat16(rounded);
            // Only this thread adds here, so the order is fixed; being atomic, it need not wait.
            if (weight != 0) atomicAdd(&squares[unit], weight * weight);
            sums[unit] = 0;
        }
    }
}

/// One warp per unit: the inverse of its length.
__global__ void find_unit_scales(const float* block_squares, std::size_t blocks, std::size_t units,
                                 float* scales) {
    const std::size_t unit = warp_number();
    if (unit >= units) return;
    float total = 0;
    for (std::size_t block = lane_number(); block < blocks; block += warp_size) {
        total += block_squares[block * units + unit];
    }
    total = warp_sum(total);
    if (lane_number() == 0) scales[unit] = total > 0 ? 1 / sqrtf(total) : 0;
}

/// One warp per term.
__global__ void keep_heavy_weights(Tiles tiles, const float* scales, Index units, float threshold,
                                   std::uint64_t* offsets, Index* columns, float* values) {
    const std::size_t term = warp_number();
    if (term >= tiles.terms) return;
    std::uint64_t count = columns ? offsets[term] : 0;
    for (Index first = 0; first < units; first += warp_size) {
        const Index unit = first + lane_number();
        const float weight = unit < units ? from_bfloat16(*tiles.at(term, unit)) : 0;
        const bool kept = unit < units && fabsf(weight) * scales[unit] >= threshold;
        const std::uint64_t place = warp_pack(kept, count);
        if (!kept || !columns) continue;
        columns[place] = unit;
        values[place] = weight;
    }
    if (!columns && lane_number() == 0) offsets[term + 1] = count;
}

}  // namespace

void GpuCodebook::find_fixed_scales() {
    launch(gpu_, scale_terms, warp_per(terms_), postings_, fixed_scales_);
}

void GpuCodebook::spread_winners(const Array<Index>& drawn, Thinning thinning,
                                 const Array<Index>& winners) {
    launch(gpu_, place_winners, thread_per(drawn.size()), drawn, drawn.size(), thinning, winners);
}

void GpuCodebook::sum_and_blur(const Array<Index>& winners, const Blur& blur,
                               const Array<float>& vertical, const Array<float>& horizontal) {
    // The number of blocks fixes the order of the sums, so it depends on no hardware.
    const std::size_t blocks =
        std::min(terms_, std::clamp<std::size_t>((std::size_t{1} << 23) / units_, 256, 4096));
    const std::size_t block_floats = units_ * (blur.phases + 1);
    const bool spills = block_floats * sizeof(float) > as_cuda(gpu_).shared_memory();
    const Array<float> spill(gpu_, spills ? blocks * block_floats : 0);
    const Array<float> squares = zeros<float>(gpu_, blocks * units_);
    launch(gpu_, spills ? rebuild_terms<true> : rebuild_terms<false>,
           {.blocks = dim3(blocks), .shared_bytes = spills ? 0 : block_floats * sizeof(float)},
           postings_, fixed_scales_, winners, blur, vertical, horizontal,
           Tiles{.weights = weights_.data(), .terms = terms_}, spill, squares);
    launch(gpu_, find_unit_scales, warp_per(units_), squares, blocks, units_, scales_);
}

void GpuCodebook::keep_weights(float threshold, const Array<std::uint64_t>& offsets,
                               const Array<Index>& columns, const Array<float>& values) {
    launch(gpu_, keep_heavy_weights, warp_per(terms_),
           Tiles{.weights = weights_.data(), .terms = terms_}, scales_, units_, threshold, offsets,
           columns, values);
}

}  // namespace lexatlas::gpu
