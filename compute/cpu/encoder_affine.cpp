#include "compute/cpu/encoder_affine.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace lexatlas::cpu {

std::vector<float> padded_copy(std::span<const float> values) {
    std::vector<float> copy(round_up(values.size(), simd::padding));
    std::ranges::copy(values, copy.begin());
    return copy;
}

ByteAffine::ByteAffine(std::initializer_list<Affine> parts, PackWeights* pack) {
    const std::size_t inputs = parts.begin()->weights.size() / parts.begin()->bias.size();
    for (const auto& [weights, bias] : parts) {
        for (std::size_t i = 0; i < bias.size(); ++i)
            rows_.push_back(weights.subspan(i * inputs, inputs));
        bias_.insert(bias_.end(), bias.begin(), bias.end());
    }
    bias_ = padded_copy(bias_);
    steps_.resize(outputs());
    sums_.resize(outputs());

    const std::size_t stride = round_up(inputs, simd::padding);
    columns_ = std::vector<Column>(inputs);
    spreads_.resize(stride);
    for (const auto row : rows_) simd::add_squares(row, spreads_.data());
    std::vector<float> inverses(inputs);
    for (std::size_t i = 0; i < inputs; ++i) {
        spreads_[i] = std::sqrt(spreads_[i] / static_cast<float>(rows_.size()));
        inverses[i] = spreads_[i] > 0 ? 1 / spreads_[i] : 0;
    }

    Buffer<std::int8_t> bytes(outputs() * stride);
    std::ranges::fill(std::span(bytes).subspan(rows_.size() * stride), 0);
    std::vector<float> even(stride + 1);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
        std::ranges::transform(rows_[i], inverses, even.begin(), std::multiplies{});
        const auto [step, sum] =
            simd::round_weights({even.data(), stride}, ByteWeights::largest, &bytes[i * stride]);
        steps_[i] = step;
        sums_[i] = sum;
    }
    weights_.reset(pack(std::move(bytes), stride));
}

void ByteAffine::put(const float* x, std::size_t number, ByteBlock& block) const {
    simd::round_row(x, spreads_, block.row.data(), &block.bytes[number * spreads_.size()],
                    block.roundings[number]);
}

void ByteAffine::multiply(std::size_t count, ByteBlock& block) const {
    weights_->multiply(block.bytes.data(), round_up(count, ByteWeights::row_step),
                       block.sums.data(), block.scratch);
}

void ByteAffine::get(std::size_t number, const ByteBlock& block, float* y) const {
    const simd::Rounding& rounding = block.roundings[number];
    simd::restore_row(
        &block.sums[number * outputs()], rounding,
        {.count = outputs(), .steps = steps_.data(), .sums = sums_.data(), .bias = bias_.data()},
        y);
    for (const auto [input, value] : rounding.outliers)
        simd::add_scaled_bfloat16(value, column(input), outputs(), y);
}

const Bfloat16* ByteAffine::column(Index input) const {
    Column& column = columns_[input];
    std::call_once(column.made, [&] {
        column.weights.resize(outputs());
        for (std::size_t i = 0; i < rows_.size(); ++i)
            column.weights[i] = to_bfloat16(rows_[i][input] / spreads_[input]);
    });
    return column.weights.data();
}

}  // namespace lexatlas::cpu
