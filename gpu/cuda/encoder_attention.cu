// Attention with an online softmax (Dao et al. 2022), in registers alone.
//
// Lane 4 g + t reads features 8 t to 8 t + 7 of every 32, of tokens g and g + 8 of every 16. The
// lanes' j-th pairs are then an 8 x 8 matrix, of tokens by features that are not successive. A dot
// product does not mind their order, and the results come out in the order that the values went in.

#include <cmath>
#include <numbers>

#include "gpu/cuda/encoder_kernels.hpp"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/tensor_cores.cuh"

// NOLINTBEGIN(modernize-avoid-c-arrays, modernize-loop-convert): these arrays are registers.

namespace lexatlas::cuda {
namespace {

/// The lanes that share a row of a matrix.
constexpr unsigned quad_lanes = 4;
constexpr unsigned matrix_rows = 8;
constexpr float bits_per_nat = std::numbers::log2e_v<float>;

struct AttentionTask {
    const TokenBand* bands;
    std::size_t band_count;
    const Half* projected;
    Half* attended;
    const float* distance_bias;  ///< Or null.
    unsigned width;
    unsigned window;
    float score_scale;
};

/// A lane's quarter of one token's query, key or value.
template <unsigned head_width>
struct HeadShare {
    static constexpr unsigned stride = quad_lanes * Octet::size;
    static constexpr unsigned octets = head_width / stride;
    static constexpr unsigned pairs = octets * Octet::pairs;

    __device__ explicit HeadShare(const Half* first) {
#pragma unroll
        for (std::size_t i = 0; i < octets; ++i) parts[i] = load_octet(first + i * stride);
    }
    __device__ HalfPair operator[](unsigned j) const {
        return parts[j / Octet::pairs].pair[j % Octet::pairs];
    }

    Octet parts[octets];
};

/// A lane's part in one query's weighted mean of the values so far. A key weighs 2^(score - most).
template <unsigned head_width>
struct RunningMean {
    using Share = HeadShare<head_width>;

    /// Turns the scores for further keys into weights, and scales what came before to match. One
    /// of the quad's scores must be finite.
    __device__ void weigh(float2& near, float2& far) {
        float highest = fmaxf(most, fmaxf(fmaxf(near.x, near.y), fmaxf(far.x, far.y)));
        highest = fmaxf(highest, __shfl_xor_sync(all_lanes, highest, 1));
        highest = fmaxf(highest, __shfl_xor_sync(all_lanes, highest, 2));
        const float kept = power_of_two(most - highest);
        most = highest;
        near = make_float2(power_of_two(near.x - most), power_of_two(near.y - most));
        far = make_float2(power_of_two(far.x - most), power_of_two(far.y - most));
        weight = kept * weight + (near.x + near.y) + (far.x + far.y);
#pragma unroll
        for (unsigned j = 0; j < Share::pairs; ++j)
            sums[j] = make_float2(kept * sums[j].x, kept * sums[j].y);
    }

    /// All lanes call this, also those that have no query to store.
    __device__ void finish(bool wanted, Half* first) {
        weight += __shfl_xor_sync(all_lanes, weight, 1);
        weight += __shfl_xor_sync(all_lanes, weight, 2);
        const float inverse = 1 / weight;
#pragma unroll
        for (std::size_t i = 0; i < Share::octets; ++i) {
            Octet octet{};
#pragma unroll
            for (unsigned j = 0; j < Octet::pairs; ++j) {
                const float2 sum = sums[i * Octet::pairs + j];
                octet.pair[j] = pair_of(inverse * sum.x, inverse * sum.y);
            }
            if (wanted) store_octet(octet, first + i * Share::stride);
        }
    }

    float most = -INFINITY;
    float weight = 0;  ///< Of this lane's keys.
    float2 sums[Share::pairs] = {};
};

/// One warp per band of queries and head, which takes 16 keys at a time. A block's warps have the
/// same head, and so share a long window's keys in the L1 cache. Bound by memory on short windows,
/// and by the softmax's instructions on long ones.
template <unsigned head_width, bool biased>
__global__ void __launch_bounds__(block_threads) attend_bands(AttentionTask task) {
    using Share = HeadShare<head_width>;
    const unsigned head = blockIdx.x;
    const unsigned number = blockIdx.y * block_warps + threadIdx.x / warp_size;
    if (number >= task.band_count) return;
    const TokenBand band = task.bands[number];
    const unsigned g = lane_number() / quad_lanes;
    const unsigned t = lane_number() % quad_lanes;
    const unsigned column = head * head_width + t * Octet::size;

    // Places beyond the window repeat its last, whose numbers are finite.
    const auto within = [&](unsigned place) { return min(place, band.window_size - 1); };
    const auto share_of = [&](unsigned place, unsigned part) {
        const std::size_t row = band.window_start + within(place);
        return Share(task.projected + (3 * row + part) * task.width + column);
    };
    const auto score_of = [&](float product, unsigned query, unsigned key) {
        const unsigned zero = head * (2 * task.window - 1) + task.window - 1;
        const float plain = task.score_scale * product;
        const float score =
            biased ? plain + bits_per_nat * task.distance_bias[zero + within(key) - within(query)]
                   : plain;
        return key < band.window_size ? score : -INFINITY;
    };

    const unsigned places[2] = {band.first_place + g, band.first_place + g + matrix_rows};
    const Share queries[2] = {share_of(places[0], 0), share_of(places[1], 0)};
    RunningMean<head_width> means[2];
    for (unsigned first = 0; first < band.window_size; first += 2 * matrix_rows) {
        const Share keys[2] = {share_of(first + g, 1), share_of(first + g + matrix_rows, 1)};
        const Share values[2] = {share_of(first + g, 2), share_of(first + g + matrix_rows, 2)};
        // Of query places[q], for keys first + 8 k + 2 t and the next.
        float2 scores[2][2] = {};
#pragma unroll
        for (unsigned j = 0; j < Share::pairs; ++j) {
#pragma unroll
            for (unsigned k = 0; k < 2; ++k)
                add_product(queries[0][j], queries[1][j], keys[k][j], scores[0][k], scores[1][k]);
        }
#pragma unroll
        for (unsigned q = 0; q < 2; ++q) {
#pragma unroll
            for (unsigned k = 0; k < 2; ++k) {
                const unsigned key = first + k * matrix_rows + 2 * t;
                scores[q][k] = make_float2(score_of(scores[q][k].x, places[q], key),
                                           score_of(scores[q][k].y, places[q], key + 1));
            }
            means[q].weigh(scores[q][0], scores[q][1]);
        }
#pragma unroll
        for (unsigned k = 0; k < 2; ++k) {
            const HalfPair upper = pair_of(scores[0][k].x, scores[0][k].y);
            const HalfPair lower = pair_of(scores[1][k].x, scores[1][k].y);
#pragma unroll
            for (unsigned j = 0; j < Share::pairs; ++j)
                add_product(upper, lower, transposed(values[k][j]), means[0].sums[j],
                            means[1].sums[j]);
        }
    }
#pragma unroll
    for (unsigned q = 0; q < 2; ++q) {
        const std::size_t row = band.window_start + within(places[q]);
        means[q].finish(places[q] < band.window_size, task.attended + row * task.width + column);
    }
}

}  // namespace

void attend(Gpu& gpu, const Transformer& model, const Array<float>& distance_bias,
            const Array<TokenBand>& bands, const Half* projected, Half* attended) {
    static_assert(TokenBand::most_tokens == 2 * matrix_rows);
    const AttentionTask task{
        .bands = bands.data(),
        .band_count = bands.size(),
        .projected = projected,
        .attended = attended,
        .distance_bias = distance_bias.data(),
        .width = static_cast<unsigned>(model.width),
        .window = static_cast<unsigned>(model.window),
        .score_scale = bits_per_nat / std::sqrt(static_cast<float>(model.head_width()))};
    const bool narrow = model.head_width() == 32;
    const auto plain = narrow ? attend_bands<32, false> : attend_bands<64, false>;
    const auto biased = narrow ? attend_bands<32, true> : attend_bands<64, true>;
    launch(gpu, task.distance_bias ? biased : plain,
           {.blocks = dim3(model.heads, divide_up(bands.size(), block_warps))}, task);
}

}  // namespace lexatlas::cuda

// NOLINTEND(modernize-avoid-c-arrays, modernize-loop-convert)
