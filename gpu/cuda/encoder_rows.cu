// The encoder's kernels that go through the states row by row.

#include "gpu/cuda/encoder_kernels.hpp"
#include "gpu/cuda/halves.cuh"
#include "gpu/cuda/launch.cuh"

namespace lexatlas::cuda {
namespace {

/// One thread per number. Bound by memory.
__global__ void round_to_halves(const float* values, std::size_t count, Half* halves) {
    if (thread_number() < count)
        halves[thread_number()] = Half{__half_as_ushort(__float2half_rn(values[thread_number()]))};
}

struct NormView {
    unsigned width;
    float epsilon;
    const Half* scale;
    const Half* shift;
};

NormView view_of(const HalfNorm& norm) {
    return {.width = norm.width,
            .epsilon = norm.epsilon,
            .scale = norm.scale.data(),
            .shift = norm.shift.data()};
}

/// result = norm(row + added), by one warp. `added` may be null, and `result` may be `row`. The
/// second reading comes from the cache.
__device__ void normalise_row(const NormView& norm, const Half* row, const Half* added,
                              Half* result) {
    constexpr unsigned stride = warp_size * Octet::size;
    float sum = 0;
    float squares = 0;
    for (unsigned i = lane_number() * Octet::size; i < norm.width; i += stride) {
        const Octet a = load_octet(row + i);
        const Octet b = added ? load_octet(added + i) : Octet{};
#pragma unroll
        for (unsigned j = 0; j < Octet::pairs; ++j) {
            const float x = first_of(a.pair[j]) + first_of(b.pair[j]);
            const float y = second_of(a.pair[j]) + second_of(b.pair[j]);
            sum += x + y;
            squares += x * x + y * y;
        }
    }
    const auto width = static_cast<float>(norm.width);
    const float mean = warp_sum(sum) / width;
    const float variance = fmaxf(warp_sum(squares) / width - mean * mean, 0);
    const float inverse = rsqrtf(variance + norm.epsilon);
    for (unsigned i = lane_number() * Octet::size; i < norm.width; i += stride) {
        const Octet a = load_octet(row + i);
        const Octet b = added ? load_octet(added + i) : Octet{};
        const Octet scale = load_octet(norm.scale + i);
        const Octet shift = load_octet(norm.shift + i);
        Octet normal{};
#pragma unroll
        for (unsigned j = 0; j < Octet::pairs; ++j) {
            const float x = (first_of(a.pair[j]) + first_of(b.pair[j]) - mean) * inverse;
            const float y = (second_of(a.pair[j]) + second_of(b.pair[j]) - mean) * inverse;
            normal.pair[j] = pair_of(x * first_of(scale.pair[j]) + first_of(shift.pair[j]),
                                     y * second_of(scale.pair[j]) + second_of(shift.pair[j]));
        }
        store_octet(normal, result + i);
    }
}

/// One warp per place in a band. Bound by memory.
__global__ void embed_bands(const TokenBand* bands, std::size_t count, const Index* ids,
                            const Half* tokens, const Half* places, NormView norm, Half* states) {
    if (warp_number() >= count * TokenBand::most_tokens) return;
    const TokenBand band = bands[warp_number() / TokenBand::most_tokens];
    const std::size_t place = band.first_place + warp_number() % TokenBand::most_tokens;
    if (place >= band.window_size) return;
    const std::size_t row = band.window_start + place;
    normalise_row(norm, tokens + std::size_t{ids[row]} * norm.width, places + place * norm.width,
                  states + row * norm.width);
}

/// One warp per token. Bound by memory.
__global__ void normalise_tokens(NormView norm, std::size_t rows, Half* states) {
    if (warp_number() >= rows) return;
    Half* state = states + warp_number() * norm.width;
    normalise_row(norm, state, nullptr, state);
}

/// One thread per window and pair of features. Bound by memory.
__global__ void pool_windows(const Index* offsets, std::size_t count, std::size_t pairs,
                             Pooling pooling, const HalfPair* states, float2* pooled) {
    const std::size_t window = thread_number() / pairs;
    if (window >= count) return;
    const HalfPair* first =
        states + (offsets[window] - offsets[0]) * pairs + thread_number() % pairs;
    const Index tokens = pooling == Pooling::first ? 1 : offsets[window + 1] - offsets[window];
    float2 sum{};
#pragma unroll 8
    for (Index token = 0; token < tokens; ++token) {
        const HalfPair pair = first[token * pairs];
        sum = make_float2(sum.x + first_of(pair), sum.y + second_of(pair));
    }
    const float share = 1 / static_cast<float>(tokens);
    pooled[thread_number()] = make_float2(share * sum.x, share * sum.y);
}

}  // namespace

Array<Half> upload_halves(Gpu& gpu, std::initializer_list<std::span<const float>> parts) {
    // In pieces, so that a large vocabulary never lies there in both forms.
    constexpr std::size_t piece_size = std::size_t{1} << 20;
    std::size_t size = 0;
    for (const std::span<const float> part : parts) size += part.size();
    Array<Half> halves(gpu, size);
    std::size_t done = 0;
    for (const std::span<const float> part : parts) {
        for (std::size_t first = 0; first < part.size(); first += piece_size) {
            const Array<float> piece(
                gpu, part.subspan(first, std::min(piece_size, part.size() - first)));
            launch(gpu, round_to_halves, thread_per(piece.size()), piece, piece.size(),
                   halves.data() + done);
            done += piece.size();
        }
    }
    return halves;
}

void embed_tokens(Gpu& gpu, const Array<TokenBand>& bands, const Array<Index>& ids,
                  const Array<Half>& tokens, const Array<Half>& places, const HalfNorm& norm,
                  Half* states) {
    launch(gpu, embed_bands, warp_per(bands.size() * TokenBand::most_tokens), bands, bands.size(),
           ids, tokens, places, view_of(norm), states);
}

void normalise_states(Gpu& gpu, const HalfNorm& norm, std::size_t rows, Half* states) {
    launch(gpu, normalise_tokens, warp_per(rows), view_of(norm), rows, states);
}

Array<float> pool_states(Gpu& gpu, const Transformer& model, const Array<Index>& offsets,
                         const Half* states) {
    const std::size_t count = offsets.size() - 1;
    const std::size_t pairs = model.width / 2;
    Array<float> pooled(gpu, count * model.width);
    launch(gpu, pool_windows, thread_per(count * pairs), offsets, count, pairs, model.pooling,
           reinterpret_cast<const HalfPair*>(states), reinterpret_cast<float2*>(pooled.data()));
    return pooled;
}

}  // namespace lexatlas::cuda
