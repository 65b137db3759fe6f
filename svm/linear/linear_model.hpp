#pragma once

#include <bit>

#include "svm/scorer.hpp"

namespace lexatlas {

/// output_k = bias_k + sum over t of x_t (w_tk + shift_k), with w sparse and no shift on dense
/// features. It scores on the host and in one order, so a prediction is the same everywhere. A
/// loaded one uses the file where it lies.
class LinearModel final : public Scorer {
public:
    static constexpr std::string_view file_kind = "linear-svm";
    static constexpr std::size_t most_outputs = 1 << 16;

    /// `weights` is (features + 1) x outputs, with the biases last. `shifts` may be empty.
    explicit LinearModel(const SparseMatrix& weights, std::vector<float> shifts = {});
    explicit LinearModel(const ModelReader& model);

    [[nodiscard]] std::string_view kind() const override { return file_kind; }
    [[nodiscard]] std::size_t outputs() const override { return biases_.size(); }
    [[nodiscard]] Json settings() const override;
    void save(ModelWriter& model) const override;
    void score_on(Device& device, const Rows& rows, const Sink& sink) const override;
    void score(const Features& features, const Sink& sink, Context& context) const override;
    [[nodiscard]] Work scoring_work(std::size_t /*rows*/) const override {
        return {.gpu_cores = 0};
    }

    /// `score_all`, which for this model needs no device.
    [[nodiscard]] Scores scores_of(const Features& features) const;

    [[nodiscard]] std::size_t features() const { return offsets_.size() - 1; }
    /// How far a feature speaks for an output: its weight, less its mean weight.
    [[nodiscard]] double evidence(Index feature, Index output) const;
    /// Outputs x features: the evidence, where the weight is not 0.
    [[nodiscard]] SparseMatrix all_evidence() const;

private:
    void score_rows(const Features& features, const Sink& sink) const;
    /// Of `count` features from `first` on, padded.
    [[nodiscard]] DenseMatrix dense_weights(std::size_t first, std::size_t count) const;
    [[nodiscard]] std::span<const std::uint32_t> entries_of(Index feature) const;
    [[nodiscard]] double mean_weight(Index feature) const;
    [[nodiscard]] double contrast(double weight, Index output, double mean) const;
    [[nodiscard]] std::uint32_t output_mask() const { return std::bit_ceil(outputs()) - 1; }

    std::shared_ptr<const void> storage_;
    std::span<const std::uint64_t> offsets_;
    /// Each is a float whose lowest bits hold its output's number.
    std::span<const std::uint32_t> entries_;
    std::vector<float> biases_;
    std::vector<float> shifts_;  ///< Their mean is 0.
};

}  // namespace lexatlas
