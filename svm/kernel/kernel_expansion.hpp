#pragma once

#include "svm/scorer.hpp"

namespace lexatlas {

/// output_k = bias_k + sum over s of coefficient_ks K(x, s)
class KernelExpansion final : public Scorer {
public:
    static constexpr std::string_view file_kind = "kernel-expansion";

    /// `coefficients` is outputs x vectors.
    KernelExpansion(const Kernel& kernel, Rows vectors, std::vector<double> coefficients,
                    std::vector<double> biases);
    explicit KernelExpansion(const ModelReader& model);

    [[nodiscard]] std::string_view kind() const override { return file_kind; }
    [[nodiscard]] std::size_t outputs() const override { return biases_.size(); }
    [[nodiscard]] Json settings() const override;
    void save(ModelWriter& model) const override;
    void score_on(Device& device, const Rows& rows, const Sink& sink) const override;
    [[nodiscard]] Work scoring_work(std::size_t rows) const override;

private:
    Kernel kernel_;
    Rows vectors_;
    std::vector<double> coefficients_;
    std::vector<double> biases_;
};

}  // namespace lexatlas
