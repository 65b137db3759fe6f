// Each thread takes a tile of whole windows through all the layers, so no thread waits for another.
// Products are exact sums of bytes, and all else is done row by row or window by window. That is
// why a result depends neither on the tiles nor on the threads.

#include "compute/cpu/encoder.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <optional>

#include "compute/cpu/encoder_affine.hpp"
#include "core/modules.hpp"
#include "core/parallel.hpp"

namespace lexatlas::cpu {
namespace {

class PaddedNorm {
public:
    PaddedNorm(const LayerNorm& norm, float epsilon)
        : width_(norm.scale.size()),
          epsilon_(epsilon),
          scale_(padded_copy(norm.scale)),
          shift_(padded_copy(norm.shift)) {}

    /// state = norm(state + change)
    void add(const float* change, float* state) const {
        simd::add_and_normalise(
            change,
            {.width = width_, .epsilon = epsilon_, .scale = scale_.data(), .shift = shift_.data()},
            state);
    }

private:
    std::size_t width_;
    float epsilon_;
    std::vector<float> scale_;
    std::vector<float> shift_;
};

struct ByteLayer {
    ByteLayer(const TransformerLayer& layer, float epsilon, PackWeights* pack)
        : project({layer.query, layer.key, layer.value}, pack),
          output({layer.output}, pack),
          widen({layer.widen}, pack),
          narrow({layer.narrow}, pack),
          attention_norm(layer.attention_norm, epsilon),
          feed_norm(layer.feed_norm, epsilon) {}

    ByteAffine project;
    ByteAffine output;
    ByteAffine widen;
    ByteAffine narrow;
    PaddedNorm attention_norm;
    PaddedNorm feed_norm;
};

struct ByteTransformer {
    explicit ByteTransformer(std::shared_ptr<const Transformer> model)
        : source(std::move(model)),
          input_norm(source->input_norm, source->epsilon),
          distance_bias(source->distance_bias),
          layers(source->layers.size()) {
        if (!distance_bias.empty()) distance_bias.resize(distance_bias.size() + simd::bias_overrun);
        auto* pack = reinterpret_cast<PackWeights*>(load_module("dnnl", "lexatlas_pack"));
        parallel_tasks(layers.size(), [&](std::size_t i) {
            layers[i] = std::make_unique<ByteLayer>(source->layers[i], source->epsilon, pack);
        });
    }

    std::shared_ptr<const Transformer> source;
    PaddedNorm input_norm;
    std::vector<float> distance_bias;
    std::vector<std::unique_ptr<ByteLayer>> layers;
};

/// One thread's states and scratch space.
class ForwardPass {
public:
    explicit ForwardPass(const ByteTransformer& bytes)
        : bytes_(bytes),
          model_(*bytes.source),
          row_(round_up(std::max(3 * model_.width, model_.inner_width), simd::padding)),
          block_(row_.size()),
          states_{.width = round_up(model_.width, simd::padding)},
          projected_{.width = round_up(3 * model_.width, simd::padding)},
          attended_{.width = states_.width} {}

    /// Writes the rows of `pooled` for the windows from `first` to before `last`.
    void run(const Windows& windows, std::size_t first, std::size_t last, DenseMatrix& pooled) {
        const Index base = windows.offsets[first];
        const std::size_t tokens = windows.offsets[last] - base;
        states_.values.assign(tokens * states_.width, 0);
        attended_.values.assign(tokens * attended_.width, 0);
        projected_.values.resize(tokens * projected_.width);
        constexpr std::size_t block_rows = ByteWeights::most_rows;

        for (std::size_t w = first; w < last; ++w) embed(windows[w], windows.offsets[w] - base);
        for (const auto& layer : bytes_.layers) {
            stop_if_asked();
            for (std::size_t t = 0; t < tokens; t += block_rows)
                project(*layer, t, std::min(block_rows, tokens - t));
            for (std::size_t w = first; w < last; ++w)
                attend(windows.offsets[w] - base, windows[w].size());
            for (std::size_t t = 0; t < tokens; t += block_rows)
                feed(*layer, t, std::min(block_rows, tokens - t));
        }
        for (std::size_t w = first; w < last; ++w)
            pool(windows.offsets[w] - base, windows[w].size(), pooled.row(w));
    }

private:
    // Each of these works on `count` tokens of the tile, from `first` on.

    void embed(std::span<const Index> ids, std::size_t first) {
        const std::size_t width = model_.width;
        std::fill_n(row_.begin(), states_.width, 0.0F);
        for (std::size_t place = 0; place < ids.size(); ++place) {
            std::copy_n(&model_.tokens[ids[place] * width], width, state(first + place));
            std::copy_n(&model_.places[place * width], width, row_.begin());
            bytes_.input_norm.add(row_.data(), state(first + place));
        }
    }

    void project(const ByteLayer& layer, std::size_t first, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) layer.project.put(state(first + i), i, block_);
        layer.project.multiply(count, block_);
        for (std::size_t i = 0; i < count; ++i)
            layer.project.get(i, block_, projected_.row(first + i).data());
    }

    void attend(std::size_t first, std::size_t count) {
        const std::vector<float>& bias = bytes_.distance_bias;
        const std::size_t reach = model_.window - 1;
        for (std::size_t head = 0; head < model_.heads; ++head) {
            const std::size_t column = head * model_.head_width();
            const float* queries = &projected_.row(first)[column];
            simd::attend({.tokens = count,
                          .width = model_.head_width(),
                          .queries = queries,
                          .keys = queries + model_.width,
                          .values = queries + 2 * model_.width,
                          .step = projected_.width,
                          .bias = bias.empty() ? nullptr : &bias[head * (2 * reach + 1) + reach],
                          .results = &attended_.row(first)[column],
                          .result_step = attended_.width,
                          .last = head + 1 == model_.heads},
                         attention_scratch_);
        }
    }

    /// All that follows attention. A row goes from one product to the next while it is in the
    /// cache.
    void feed(const ByteLayer& layer, std::size_t first, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i)
            layer.output.put(attended_.row(first + i).data(), i, block_);
        layer.output.multiply(count, block_);
        for (std::size_t i = 0; i < count; ++i) {
            layer.output.get(i, block_, row_.data());
            layer.attention_norm.add(row_.data(), state(first + i));
            layer.widen.put(state(first + i), i, block_);
        }
        layer.widen.multiply(count, block_);
        for (std::size_t i = 0; i < count; ++i) {
            layer.widen.get(i, block_, row_.data());
            simd::apply_gelu({row_.data(), layer.widen.outputs()});
            layer.narrow.put(row_.data(), i, block_);
        }
        layer.narrow.multiply(count, block_);
        for (std::size_t i = 0; i < count; ++i) {
            layer.narrow.get(i, block_, row_.data());
            layer.feed_norm.add(row_.data(), state(first + i));
        }
    }

    void pool(std::size_t first, std::size_t count, std::span<float> pooled) {
        if (model_.pooling == Pooling::first) count = 1;
        const float share = 1 / static_cast<float>(count);
        std::fill_n(row_.begin(), states_.width, 0.0F);
        for (std::size_t i = 0; i < count; ++i)
            simd::add_scaled(share, state(first + i), states_.width, row_.data());
        std::copy_n(row_.begin(), pooled.size(), pooled.begin());
    }

    float* state(std::size_t token) { return states_.row(token).data(); }

    const ByteTransformer& bytes_;
    const Transformer& model_;
    Buffer<float> row_;
    ByteBlock block_;
    DenseMatrix states_;
    DenseMatrix projected_;  ///< Queries, keys and values, side by side.
    DenseMatrix attended_;
    Buffer<float> attention_scratch_;
};

/// The first window of each tile, and then their number. Tiles shrink towards the end, so that the
/// threads finish together.
std::vector<std::size_t> tile_starts(const Windows& windows) {
    constexpr std::size_t most_tokens = 1024;
    const std::size_t threads = thread_count();
    const std::size_t least_tokens = std::min<std::size_t>(128, windows.ids.size() / threads);
    std::vector<std::size_t> starts{0};
    for (std::size_t last = 0; last < windows.size(); starts.push_back(last)) {
        const std::size_t base = windows.offsets[last++];
        const std::size_t tokens =
            std::clamp((windows.ids.size() - base) / (2 * threads), least_tokens, most_tokens);
        while (last < windows.size() && windows.offsets[last + 1] - base <= tokens) ++last;
    }
    return starts;
}

class CpuEncoder final : public EncoderOps {
public:
    DenseMatrix encode(const std::shared_ptr<const Transformer>& model,
                       const Windows& windows) override {
        DenseMatrix pooled{.width = model->width,
                           .values = Buffer<float>(windows.size() * model->width)};
        if (windows.size() == 0) return pooled;
        if (!latest_ || latest_->source != model) latest_.emplace(model);

        const std::vector<std::size_t> starts = tile_starts(windows);
        tbb::enumerable_thread_specific<ForwardPass> passes([&] { return ForwardPass(*latest_); });
        parallel_tasks(starts.size() - 1, [&](std::size_t tile) {
            passes.local().run(windows, starts[tile], starts[tile + 1], pooled);
        });
        return pooled;
    }

private:
    std::optional<ByteTransformer> latest_;
};

}  // namespace

std::unique_ptr<EncoderOps> make_encoder_ops() {
    return std::make_unique<CpuEncoder>();
}

}  // namespace lexatlas::cpu
