#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/matrix.hpp"

namespace lexatlas {

/// y = weights x + bias. The weights are outputs x inputs, row-major.
struct Affine {
    std::span<const float> weights{};
    std::span<const float> bias{};
};

/// y = scale * (x - mean(x)) / sqrt(variance(x) + epsilon) + shift
struct LayerNorm {
    std::span<const float> scale{};
    std::span<const float> shift{};
};

/// x = attention_norm(x + output(attend(query(x), key(x), value(x))))
/// x = feed_norm(x + narrow(gelu(widen(x))))
struct TransformerLayer {
    Affine query{};
    Affine key{};
    Affine value{};
    Affine output{};
    LayerNorm attention_norm{};
    Affine widen{};
    Affine narrow{};
    LayerNorm feed_norm{};
};

enum class Pooling : std::uint8_t { mean, first };

/// BERT's encoder (Devlin et al. 2019), with MPNet's bias by distance (Song et al. 2020).
struct Transformer {
    std::size_t width = 0;
    std::size_t inner_width = 0;
    std::size_t heads = 0;
    std::size_t window = 0;  ///< The most tokens that it reads at once.
    float epsilon = 0;
    Pooling pooling = Pooling::mean;

    /// The token at place p starts as input_norm(tokens[id] + places[p]).
    std::span<const float> tokens{};  ///< Vocabulary x width.
    std::vector<float> places{};      ///< Window x width.
    LayerNorm input_norm{};
    /// Empty, or heads x (2 window - 1): added in every layer to the scaled score of query q for
    /// key k, from column window - 1 + k - q.
    std::vector<float> distance_bias{};
    std::vector<TransformerLayer> layers{};

    std::shared_ptr<const void> memory{};  ///< Of the spans.

    [[nodiscard]] std::size_t head_width() const { return width / heads; }
};

/// Runs of token ids, packed with no padding. None is empty or longer than the model's window.
struct Windows {
    std::vector<Index> ids{};
    std::vector<Index> offsets{0};

    [[nodiscard]] std::size_t size() const { return offsets.size() - 1; }
    [[nodiscard]] std::span<const Index> operator[](std::size_t i) const {
        return std::span(ids).subspan(offsets[i], offsets[i + 1] - offsets[i]);
    }
    void end_window() { offsets.push_back(ids.size()); }
};

class EncoderOps {
public:
    virtual ~EncoderOps() = default;

    /// Each window's last states, pooled. A row depends on its own window alone. The device keeps
    /// its form of the latest model from call to call.
    virtual DenseMatrix encode(const std::shared_ptr<const Transformer>& model,
                               const Windows& windows) = 0;
};

}  // namespace lexatlas
