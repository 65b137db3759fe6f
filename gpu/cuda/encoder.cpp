// Weights and states are halves, and sums are floats. A layer is four products by cuBLASLt, which
// adds bias, GELU and residual as it writes, and three kernels of ours.

#include "gpu/cuda/encoder.hpp"

#include <fmt/format.h>

#include <optional>

#include "core/parallel.hpp"
#include "gpu/cuda/download.hpp"
#include "gpu/cuda/encoder_kernels.hpp"

namespace lexatlas::cuda {
namespace {

/// A product's rows are a multiple of this, so that few shapes need a plan. Nothing reads the
/// results of those that are not tokens.
constexpr std::size_t product_row_step = 256;
constexpr std::size_t most_batch_tokens = 65536;
/// A batch of very short windows is cut sooner, so that its pooled rows stay small.
constexpr std::size_t least_tokens_per_window = 8;

struct HalfAffine {
    Array<Half> weights;
    Array<Half> bias;
};

struct HalfLayer {
    HalfAffine project;  ///< To a query, a key and a value.
    HalfAffine output;
    HalfNorm attention_norm;
    HalfAffine widen;
    HalfAffine narrow;
    HalfNorm feed_norm;
};

/// A model on the GPU, with room for the states of a batch.
class HalfTransformer {
public:
    HalfTransformer(Gpu& gpu, CublasLt& blas, std::shared_ptr<const Transformer> model)
        : gpu_(gpu),
          blas_(blas),
          model_(std::move(model)),
          tokens_(upload_halves(gpu, {model_->tokens})),
          places_(upload_halves(gpu, {std::span(model_->places)})),
          input_norm_(upload(model_->input_norm)),
          distance_bias_(gpu, std::span(model_->distance_bias)) {
        for (const TransformerLayer& layer : model_->layers) {
            const auto& [query, key, value, output, attention_norm, widen, narrow, feed_norm] =
                layer;
            HalfAffine project{
                .weights = upload_halves(gpu, {query.weights, key.weights, value.weights}),
                .bias = upload_halves(gpu, {query.bias, key.bias, value.bias})};
            layers_.push_back({.project = std::move(project),
                               .output = upload(output),
                               .attention_norm = upload(attention_norm),
                               .widen = upload(widen),
                               .narrow = upload(narrow),
                               .feed_norm = upload(feed_norm)});
        }
        // The states stay from call to call, so they leave most of the budget to other work.
        const std::size_t row_bytes = (2 * model_->width + wide_width()) * sizeof(Half);
        const std::size_t rows = std::min(gpu.free_memory() / 4 / row_bytes, most_batch_tokens);
        batch_tokens_ = round_up(std::max(rows, model_->window), product_row_step);
    }

    [[nodiscard]] const std::shared_ptr<const Transformer>& source() const { return model_; }

    /// The window after the batch that starts with `first`.
    [[nodiscard]] std::size_t batch_end(const Windows& windows, std::size_t first) const {
        const std::size_t limit =
            std::min(windows.size(), first + batch_tokens_ / least_tokens_per_window);
        std::size_t last = first + 1;
        while (last < limit && windows.offsets[last + 1] - windows.offsets[first] <= batch_tokens_)
            ++last;
        return last;
    }

    /// Room for any batch of so many tokens in all.
    void reserve(std::size_t tokens) {
        const std::size_t rows = std::min(round_up(tokens, product_row_step), batch_tokens_);
        const auto grow = [&](Array<Half>& array, std::size_t width) {
            if (array.size() >= rows * width) return;
            array = {};
            array = zeros<Half>(gpu_, rows * width);
        };
        grow(states_, model_->width);
        grow(attended_, model_->width);
        grow(wide_, wide_width());
    }

    /// Queues all the work for a batch, whose pooled rows it gives.
    Array<float> run(const Windows& windows, std::size_t first, std::size_t last) {
        const Index base = windows.offsets[first];
        const std::size_t count = windows.offsets[last] - base;
        std::vector<TokenBand> host_bands;
        for (std::size_t w = first; w < last; ++w) {
            const Index start = windows.offsets[w] - base;
            const Index size = windows[w].size();
            for (Index place = 0; place < size; place += TokenBand::most_tokens)
                host_bands.push_back(
                    {.window_start = start, .window_size = size, .first_place = place});
        }
        // An upload may wait for all the work before it, so these come first.
        const Array<TokenBand> bands(gpu_, host_bands);
        const Array<Index> ids(gpu_, std::span(windows.ids).subspan(base, count));
        const Array<Index> offsets(gpu_,
                                   std::span(windows.offsets).subspan(first, last - first + 1));

        const auto apply = [&](const HalfAffine& affine, const Array<Half>& x, Ending ending,
                               const Array<Half>& y) {
            blas_.multiply({.rows = round_up(count, product_row_step),
                            .inputs = affine.weights.size() / affine.bias.size(),
                            .outputs = affine.bias.size(),
                            .ending = ending},
                           x.data(), affine.weights.data(), affine.bias.data(), y.data());
        };
        embed_tokens(gpu_, bands, ids, tokens_, places_, input_norm_, states_.data());
        for (const HalfLayer& layer : layers_) {
            apply(layer.project, states_, Ending::store, wide_);
            attend(gpu_, *model_, distance_bias_, bands, wide_.data(), attended_.data());
            apply(layer.output, attended_, Ending::add, states_);
            normalise_states(gpu_, layer.attention_norm, count, states_.data());
            apply(layer.widen, states_, Ending::gelu, wide_);
            apply(layer.narrow, wide_, Ending::add, states_);
            normalise_states(gpu_, layer.feed_norm, count, states_.data());
        }
        return pool_states(gpu_, *model_, offsets, states_.data());
    }

private:
    HalfAffine upload(const Affine& affine) {
        return {.weights = upload_halves(gpu_, {affine.weights}),
                .bias = upload_halves(gpu_, {affine.bias})};
    }
    HalfNorm upload(const LayerNorm& norm) {
        return {.width = static_cast<unsigned>(model_->width),
                .epsilon = model_->epsilon,
                .scale = upload_halves(gpu_, {norm.scale}),
                .shift = upload_halves(gpu_, {norm.shift})};
    }
    [[nodiscard]] std::size_t wide_width() const {
        return std::max(3 * model_->width, model_->inner_width);
    }

    Gpu& gpu_;
    CublasLt& blas_;
    std::shared_ptr<const Transformer> model_;
    Array<Half> tokens_;
    Array<Half> places_;
    HalfNorm input_norm_;
    Array<float> distance_bias_;
    std::vector<HalfLayer> layers_;

    std::size_t batch_tokens_ = 0;
    Array<Half> states_;
    Array<Half> attended_;
    Array<Half> wide_;  ///< Queries, keys and values, and later the inner states.
};

void check_widths(const Transformer& model) {
    if ((model.head_width() == 32 || model.head_width() == 64) && model.inner_width % 8 == 0)
        return;
    throw DeviceError(
        fmt::format("CUDA runs encoders whose heads are 32 or 64 wide and whose inner width is a "
                    "multiple of 8, "
                    "not {} and {}; use --device cpu",
                    model.head_width(), model.inner_width));
}

class CudaEncoder final : public EncoderOps {
public:
    CudaEncoder(Gpu& gpu, Libraries& libraries) : gpu_(gpu), libraries_(libraries) {}

    DenseMatrix encode(const std::shared_ptr<const Transformer>& model,
                       const Windows& windows) override {
        DenseMatrix pooled{.width = model->width,
                           .values = Buffer<float>(windows.size() * model->width)};
        if (windows.size() == 0) return pooled;
        check_widths(*model);
        if (!latest_ || latest_->source() != model) latest_.emplace(gpu_, libraries_.blas(), model);
        latest_->reserve(windows.ids.size());

        // The host takes one batch's rows while the GPU works on the next.
        float* awaited = nullptr;
        for (std::size_t first = 0; first < windows.size();) {
            stop_if_asked();
            const std::size_t last = latest_->batch_end(windows, first);
            const Array<float> rows = latest_->run(windows, first, last);
            if (awaited) download_.finish(awaited);
            download_.start(gpu_, rows);
            awaited = pooled.row(first).data();
            first = last;
        }
        download_.finish(awaited);
        return pooled;
    }

private:
    Gpu& gpu_;
    Libraries& libraries_;
    std::optional<HalfTransformer> latest_;
    Download download_;
};

}  // namespace

std::unique_ptr<EncoderOps> make_encoder_ops(Gpu& gpu, Libraries& libraries) {
    return std::make_unique<CudaEncoder>(gpu, libraries);
}

}  // namespace lexatlas::cuda
