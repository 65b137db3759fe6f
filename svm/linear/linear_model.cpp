#include "svm/linear/linear_model.hpp"

#include <cmath>

#include "compute/cpu/simd.hpp"
#include "compute/ops/arithmetic.hpp"

namespace lexatlas {

LinearModel::LinearModel(const SparseMatrix& weights, std::vector<float> shifts)
    : biases_(weights.width), shifts_(std::move(shifts)) {
    shifts_.resize(outputs());
    const SparseRow biases = weights.row(weights.rows() - 1);
    for (std::size_t i = 0; i < biases.size(); ++i) biases_[biases.columns[i]] = biases.values[i];

    const auto arrays = std::make_shared<std::pair<Buffer<std::uint64_t>, Buffer<std::uint32_t>>>();
    auto& [offsets, entries] = *arrays;
    offsets.assign(weights.offsets.begin(), weights.offsets.end() - 1);
    entries.resize(offsets.back());
    parallel_for(
        entries.size(), [&packed = entries, &weights, mask = output_mask()](std::size_t at) {
            packed[at] = ((bits_of(weights.values[at]) + mask / 2) & ~mask) | weights.columns[at];
        });
    storage_ = arrays;
    offsets_ = offsets;
    entries_ = entries;
}

LinearModel::LinearModel(const ModelReader& model)
    : storage_(model.owner()),
      offsets_(model.view<std::uint64_t>("weights.offsets")),
      entries_(model.view<std::uint32_t>("weights.entries")),
      biases_(model.array<float>("biases")),
      shifts_(model.array<float>("shifts")) {
    model.require(!biases_.empty() && outputs() <= most_outputs && shifts_.size() == outputs() &&
                      !offsets_.empty() && std::ranges::is_sorted(offsets_) &&
                      offsets_.back() == entries_.size(),
                  "weights");
}

Json LinearModel::settings() const {
    return Json::Object{{"features", features()},
                        {"weights", entries_.size()},
                        {"biases", outputs() == 1 ? Json(biases_) : Json()}};
}

void LinearModel::save(ModelWriter& model) const {
    model.add("weights.offsets", offsets_);
    model.add("weights.entries", entries_);
    model.add("biases", biases_);
    model.add("shifts", shifts_);
}

std::span<const std::uint32_t> LinearModel::entries_of(Index feature) const {
    if (feature >= features()) return {};
    return entries_.subspan(offsets_[feature], offsets_[feature + 1] - offsets_[feature]);
}

DenseMatrix LinearModel::dense_weights(std::size_t first, std::size_t count) const {
    const std::size_t width = round_up(outputs(), simd::padding);
    DenseMatrix weights{.width = width, .values = Buffer<float>(count * width, 0)};
    for (std::size_t feature = 0; feature < count; ++feature) {
        for (const std::uint32_t entry : entries_of(first + feature)) {
            if (const Index output = entry & output_mask(); output < outputs())
                weights.row(feature)[output] = float_of(entry & ~output_mask());
        }
    }
    return weights;
}

void LinearModel::score_on(Device& /*device*/, const Rows& rows, const Sink& sink) const {
    score_rows(Features::of(rows), sink);
}

void LinearModel::score(const Features& features, const Sink& sink, Context& context) const {
    context.coordinator.run("predict", scoring_work(features.rows()), [&](Device& /*cpu*/) {
        score_rows(features, sink);
        return true;
    });
}

Scores LinearModel::scores_of(const Features& features) const {
    Scores scores{.width = outputs(), .values = std::vector<double>(features.rows() * outputs())};
    score_rows(features, [&](std::size_t row, std::span<const double> values) {
        std::ranges::copy(values, &scores.values[row * scores.width]);
    });
    return scores;
}

void LinearModel::score_rows(const Features& features, const Sink& sink) const {
    const Matrix* sparse = features.sparse ? &features.sparse->host() : nullptr;
    const DenseMatrix* dense = features.dense ? features.dense->host().dense() : nullptr;
    const DenseMatrix weights =
        dense_weights(sparse ? sparse->width() : 0, dense ? dense->width : 0);
    const std::uint32_t mask = output_mask();
    parallel_ranges(features.rows(), [&](std::size_t first, std::size_t last) {
        std::vector<double> sums;
        for (std::size_t r = first; r < last; ++r) {
            const SparseRow row = sparse ? sparse->row(r) : SparseRow{};
            sums.assign(std::max(std::size_t{mask} + 1, weights.width), 0);
            double mass = 0;
            for (std::size_t i = 0; i < row.size(); ++i) {
                const double value = row.values[i];
                for (const std::uint32_t entry : entries_of(row.columns[i]))
                    sums[entry & mask] += value * float_of(entry & ~mask);
                mass += value;
            }
            if (dense) simd::add_dense_products(dense->row(r), weights, sums.data());
            for (std::size_t k = 0; k < outputs(); ++k) {
                sums[k] += biases_[k] + mass * shifts_[k];
                if (!std::isfinite(sums[k]))
                    throw Error("the model's weights are not finite; train it again");
            }
            sink(r, std::span(sums).first(outputs()));
        }
    });
}

double LinearModel::mean_weight(Index feature) const {
    double sum = 0;
    for (const std::uint32_t entry : entries_of(feature)) sum += float_of(entry & ~output_mask());
    return sum / static_cast<double>(outputs());
}

double LinearModel::contrast(double weight, Index output, double mean) const {
    return weight + shifts_[output] - (outputs() > 1 ? mean : 0);
}

double LinearModel::evidence(Index feature, Index output) const {
    double weight = 0;
    for (const std::uint32_t entry : entries_of(feature)) {
        if ((entry & output_mask()) == output) weight = float_of(entry & ~output_mask());
    }
    return contrast(weight, output, mean_weight(feature));
}

SparseMatrix LinearModel::all_evidence() const {
    SparseMatrix by_feature{.width = outputs()};
    for (Index feature = 0; feature < features(); ++feature) {
        const double mean = mean_weight(feature);
        for (const std::uint32_t entry : entries_of(feature)) {
            const Index output = entry & output_mask();
            if (output < outputs())
                by_feature.push(output, static_cast<float>(contrast(
                                            float_of(entry & ~output_mask()), output, mean)));
        }
        by_feature.end_row();
    }
    return transpose(by_feature);
}

}  // namespace lexatlas
