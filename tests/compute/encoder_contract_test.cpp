#include <cmath>
#include <deque>
#include <numbers>
#include <numeric>

#include "compute/cpu/cpu_device.hpp"
#include "compute/ops/encoder_ops.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "tests/support/devices.hpp"

namespace lexatlas::test {
namespace {

using Model = std::shared_ptr<const Transformer>;
using Vector = std::vector<double>;

constexpr std::size_t vocabulary = 50;

struct Shape {
    std::size_t heads = 2;
    std::size_t head_width = 32;
    std::size_t inner_width = 160;
    std::size_t window = 70;
    Pooling pooling = Pooling::mean;
    bool distance_bias = false;
    /// If not 0, one input of each narrowing product is this large for every token.
    float outlier = 0;
};

Model random_model(const Shape& shape, std::uint64_t seed = 1) {
    Random random(seed);
    const auto memory = std::make_shared<std::deque<std::vector<float>>>();
    const auto draw = [&](std::size_t count, double spread, double mean = 0) -> auto& {
        std::vector<float>& values = memory->emplace_back(count);
        for (float& value : values) value = mean + spread * (2 * random.uniform() - 1);
        return values;
    };
    const std::size_t width = shape.heads * shape.head_width;
    const auto affine = [&](std::size_t outputs, std::size_t inputs) {
        return Affine{.weights = draw(outputs * inputs, 2 / std::sqrt(inputs)),
                      .bias = draw(outputs, 0.3)};
    };
    const auto norm = [&] {
        return LayerNorm{.scale = draw(width, 0.5, 1), .shift = draw(width, 0.3)};
    };
    Transformer model{
        .width = width,
        .inner_width = shape.inner_width,
        .heads = shape.heads,
        .window = shape.window,
        .epsilon = 0.1,
        .pooling = shape.pooling,
        .tokens = draw(vocabulary * width, 1),
        .places = draw(shape.window * width, 0.5),
        .input_norm = norm(),
        .distance_bias = draw(shape.distance_bias ? shape.heads * (2 * shape.window - 1) : 0, 3),
        .memory = memory};
    for (int i = 0; i < 2; ++i) {
        TransformerLayer layer{.query = affine(width, width),
                               .key = affine(width, width),
                               .value = affine(width, width),
                               .output = affine(width, width),
                               .attention_norm = norm(),
                               .widen = affine(shape.inner_width, width),
                               .narrow = affine(width, shape.inner_width),
                               .feed_norm = norm()};
        if (shape.outlier != 0) {
            std::vector<float>& widen_bias = draw(shape.inner_width, 0.3);
            widen_bias[0] = shape.outlier;
            layer.widen.bias = widen_bias;
            // The next bias takes it out again, so that the other inputs still matter.
            std::vector<float>& narrow_bias = draw(width, 0.3);
            for (std::size_t k = 0; k < width; ++k)
                narrow_bias[k] -= shape.outlier * layer.narrow.weights[k * shape.inner_width];
            layer.narrow.bias = narrow_bias;
        }
        model.layers.push_back(layer);
    }
    return std::make_shared<Transformer>(std::move(model));
}

Windows random_windows(const std::vector<std::size_t>& lengths) {
    Random random(2);
    Windows windows;
    for (const std::size_t length : lengths) {
        for (std::size_t i = 0; i < length; ++i) windows.ids.push_back(random.below(vocabulary));
        windows.end_window();
    }
    return windows;
}

Windows many_windows(std::size_t count, std::size_t longest) {
    std::vector<std::size_t> lengths(count);
    for (std::size_t i = 0; i < count; ++i) lengths[i] = 1 + i * 37 % longest;
    return random_windows(lengths);
}

Vector times(const Affine& affine, const Vector& x) {
    Vector y(affine.bias.begin(), affine.bias.end());
    for (std::size_t i = 0; i < y.size(); ++i)
        y[i] = std::inner_product(x.begin(), x.end(), &affine.weights[i * x.size()], y[i]);
    return y;
}

Vector norm_of_sum(const LayerNorm& norm, double epsilon, Vector x, const auto& change) {
    const auto width = static_cast<double>(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += change[i];
    const double mean = std::reduce(x.begin(), x.end()) / width;
    for (double& value : x) value -= mean;
    const double variance = std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / width;
    for (std::size_t i = 0; i < x.size(); ++i)
        x[i] = norm.scale[i] * x[i] / std::sqrt(variance + epsilon) + norm.shift[i];
    return x;
}

Vector attended(const Transformer& model, std::size_t place, const Vector& query,
                const std::vector<Vector>& keys, const std::vector<Vector>& values) {
    Vector result(model.width);
    for (std::size_t head = 0; head < model.heads; ++head) {
        const std::size_t first = head * model.head_width();
        const std::size_t last = first + model.head_width();
        double total = 0;
        for (std::size_t k = 0; k < keys.size(); ++k) {
            double score = 0;
            for (std::size_t i = first; i < last; ++i)
                score += query[i] * keys[k][i] / std::sqrt(model.head_width());
            if (!model.distance_bias.empty())
                score += model.distance_bias[head * (2 * model.window - 1) + model.window - 1 + k -
                                             place];
            total += std::exp(score);
            for (std::size_t i = first; i < last; ++i) result[i] += std::exp(score) * values[k][i];
        }
        for (std::size_t i = first; i < last; ++i) result[i] /= total;
    }
    return result;
}

Vector oracle(const Transformer& model, std::span<const Index> ids) {
    std::vector<Vector> states;
    for (const Index id : ids) {
        const auto token = model.tokens.subspan(id * model.width, model.width);
        states.push_back(norm_of_sum(model.input_norm, model.epsilon, {token.begin(), token.end()},
                                     &model.places[states.size() * model.width]));
    }
    for (const TransformerLayer& layer : model.layers) {
        std::vector<Vector> keys;
        std::vector<Vector> values;
        for (const Vector& x : states) {
            keys.push_back(times(layer.key, x));
            values.push_back(times(layer.value, x));
        }
        for (std::size_t place = 0; Vector& x : states) {
            const Vector seen = attended(model, place++, times(layer.query, x), keys, values);
            x = norm_of_sum(layer.attention_norm, model.epsilon, x, times(layer.output, seen));
            Vector inner = times(layer.widen, x);
            for (double& value : inner) value *= std::erfc(-value / std::numbers::sqrt2) / 2;
            x = norm_of_sum(layer.feed_norm, model.epsilon, x, times(layer.narrow, inner));
        }
    }
    if (model.pooling == Pooling::first) return states.front();
    Vector mean(model.width);
    for (const Vector& x : states) {
        for (std::size_t i = 0; i < x.size(); ++i)
            mean[i] += x[i] / static_cast<double>(ids.size());
    }
    return mean;
}

/// |found - wanted| / |wanted|
double error_between(std::span<const float> found, const auto& wanted) {
    double error = 0;
    double square = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        error += std::pow(found[i] - wanted[i], 2);
        square += std::pow(wanted[i], 2);
    }
    return std::sqrt(error / square);
}

class EncoderContract : public OnEachDevice {
protected:
    static bool on_cpu() { return GetParam() == DeviceKind::cpu; }
    /// The CPU rounds to 8 bits, and the GPU to 11.
    static double tolerance() { return on_cpu() ? 0.04 : 0.006; }

    void expect_oracle(const Model& model, const Windows& windows, double within = tolerance()) {
        const DenseMatrix found = device().encoder().encode(model, windows);
        ASSERT_EQ(found.width, model->width);
        ASSERT_EQ(found.rows(), windows.size());
        for (std::size_t i = 0; i < windows.size(); ++i) {
            EXPECT_LT(error_between(found.row(i), oracle(*model, windows[i])), within)
                << windows[i].size() << " tokens, width " << model->width;
        }
    }

    const Windows awkward = random_windows({1, 15, 16, 17, 70, 33, 2, 7, 8, 9, 64, 1});
};

TEST_P(EncoderContract, AgreesWithTheOracleOnAwkwardLengths) {
    for (const std::size_t head_width : {32, 64}) {
        for (const Pooling pooling : {Pooling::mean, Pooling::first})
            expect_oracle(random_model({.head_width = head_width, .pooling = pooling}), awkward);
    }
}

TEST_P(EncoderContract, AddsEachHeadsBiasByDistance) {
    for (const std::size_t head_width : {32, 64}) {
        for (const Pooling pooling : {Pooling::mean, Pooling::first}) {
            const Shape shape{
                .heads = 3, .head_width = head_width, .pooling = pooling, .distance_bias = true};
            expect_oracle(random_model(shape), awkward);
        }
    }
}

TEST_P(EncoderContract, TakesTheWidthsOfRealModels) {
    for (const std::size_t head_width : {32, 64}) {
        const Shape shape{.heads = 12, .head_width = head_width, .inner_width = 48 * head_width};
        expect_oracle(random_model(shape), random_windows({3, 9}));
    }
}

TEST_P(EncoderContract, TakesWindowsOfHundredsOfTokens) {
    expect_oracle(random_model({.heads = 1, .window = 530, .distance_bias = true}),
                  random_windows({530, 257, 512}));
}

TEST_P(EncoderContract, AnOutlierLeavesTheOtherInputsTheirBits) {
    expect_oracle(random_model({.outlier = 60}), awkward, 0.06);
}

TEST_P(EncoderContract, TakesOddWidthsOrLeavesThemToTheCpu) {
    for (const Shape& shape : {Shape{.heads = 3, .head_width = 7, .distance_bias = true},
                               Shape{.heads = 1, .head_width = 50}, Shape{.inner_width = 45}}) {
        const Model model = random_model(shape);
        if (on_cpu()) {
            expect_oracle(model, awkward);
        } else {
            EXPECT_THROW(device().encoder().encode(model, awkward), DeviceError);
        }
    }
    expect_oracle(random_model({}), awkward);
}

TEST_P(EncoderContract, AWindowDoesNotDependOnItsBatch) {
    const Model model = random_model({.distance_bias = true});
    // More tokens than a GPU takes at once.
    const Windows windows = many_windows(2100, model->window);
    const DenseMatrix together = device().encoder().encode(model, windows);
    EXPECT_EQ(device().encoder().encode(model, windows), together);
    for (std::size_t i = 0; i < windows.size(); i += 51) {
        Windows one{.ids = {windows[i].begin(), windows[i].end()}};
        one.end_window();
        // cuBLASLt chooses the order of its sums by the size of the batch.
        EXPECT_LE(error_between(device().encoder().encode(model, one).row(0), together.row(i)),
                  on_cpu() ? 0 : tolerance());
    }
}

TEST_P(EncoderContract, WorksWithinASmallBudget) {
    const Model model = random_model({});
    const Windows windows = many_windows(1000, model->window);
    const DenseMatrix wanted = device().encoder().encode(model, windows);
    const DenseMatrix found = open_device(std::size_t{4} << 20)->encoder().encode(model, windows);
    for (std::size_t i = 0; i < windows.size(); ++i)
        ASSERT_LT(error_between(found.row(i), wanted.row(i)), tolerance());
}

TEST_P(EncoderContract, FollowsAChangeOfModel) {
    const Model first = random_model({}, 1);
    for (const Model& model : {first, random_model({}, 2), random_model({.heads = 3}), first})
        expect_oracle(model, awkward);
}

TEST_P(EncoderContract, NoWindowsGiveNoRows) {
    expect_oracle(random_model({}), {});
}

TEST_P(EncoderContract, StopsWhenAsked) {
    std::stop_source stop;
    bool finished = false;
    const auto job = [&] {
        stop.request_stop();
        device().encoder().encode(random_model({}), awkward);
        finished = true;
    };
    EXPECT_EQ(error_of([&] { run_on_threads(0, stop.get_token(), job); }), "stopped");
    EXPECT_FALSE(finished);
    expect_oracle(random_model({}), awkward);
}

LEXATLAS_ON_EACH_DEVICE(EncoderContract);

TEST(CpuEncoder, GivesTheSameBitsOnAnyNumberOfThreads) {
    const Model model = random_model({.outlier = 60});
    const Windows windows = many_windows(100, model->window);
    const DenseMatrix on_all = make_cpu_device(0)->encoder().encode(model, windows);
    const ThreadLimit limit(1);
    EXPECT_EQ(make_cpu_device(0)->encoder().encode(model, windows), on_all);
}

}  // namespace
}  // namespace lexatlas::test
