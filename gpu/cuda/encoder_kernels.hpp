#pragma once

#include "compute/ops/encoder_ops.hpp"
#include "gpu/cuda/libraries.hpp"

// All of the encoder's work but its products. States are rows of halves, one for each token of a
// batch, and their width is a multiple of 32.

namespace lexatlas::cuda {

/// The parts one after another, rounded.
Array<Half> upload_halves(Gpu& gpu, std::initializer_list<std::span<const float>> parts);

/// Up to `most_tokens` successive tokens of one window.
struct TokenBand {
    static constexpr unsigned most_tokens = 16;

    Index window_start;  ///< The row of the window's first token.
    Index window_size;
    Index first_place;  ///< Within the window.
};

struct HalfNorm {
    unsigned width;
    float epsilon;
    Array<Half> scale;
    Array<Half> shift;
};

/// states = norm(tokens[id] + places[place])
void embed_tokens(Gpu& gpu, const Array<TokenBand>& bands, const Array<Index>& ids,
                  const Array<Half>& tokens, const Array<Half>& places, const HalfNorm& norm,
                  Half* states);

void normalise_states(Gpu& gpu, const HalfNorm& norm, std::size_t rows, Half* states);

/// A row of `projected` is a query, a key and a value. Heads are 32 or 64 wide.
void attend(Gpu& gpu, const Transformer& model, const Array<float>& distance_bias,
            const Array<TokenBand>& bands, const Half* projected, Half* attended);

/// One row for each window. The offsets need not start at 0, but the states do.
Array<float> pool_states(Gpu& gpu, const Transformer& model, const Array<Index>& offsets,
                         const Half* states);

}  // namespace lexatlas::cuda
