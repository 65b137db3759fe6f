#pragma once

#include <optional>

#include "core/model_file.hpp"
#include "svm/examples.hpp"
#include "svm/selection/probability.hpp"
#include "svm/selection/softmax.hpp"

namespace lexatlas {

/// Outputs for rows that their machine never saw.
struct HeldOut {
    const Examples& examples;
    std::span<const Index> rows;
    const Scores& scores;
};

/// From a machine's outputs to each class's score, and for several labels to those that apply.
class DecisionRule {
public:
    /// Margins as they are. Where there are several labels, those with a positive one apply.
    DecisionRule(std::size_t classes, bool multi_label, bool allows_none = false);
    /// Probabilities and thresholds that suit these outputs. If it `shifts`, exclusive classes may
    /// get offsets too, which change some answers.
    DecisionRule(const HeldOut& held_out, bool shifts);

    /// A file that holds none gives margins.
    static DecisionRule load(const ModelReader& model, std::size_t classes);
    void save(ModelWriter& model) const;

    [[nodiscard]] bool multi_label() const { return !thresholds_.empty(); }
    [[nodiscard]] bool allows_none() const { return allows_none_; }
    [[nodiscard]] bool calibrated() const { return softmax_ || sigmoid_; }
    /// Per class: its probability, or else its margin.
    [[nodiscard]] std::vector<double> scores(std::span<const double> outputs) const;
    /// The best class, and where there are several labels all others that pass their thresholds.
    /// If some examples had no label, the best must pass too.
    [[nodiscard]] std::vector<Index> labels(std::span<const double> outputs) const;

private:
    [[nodiscard]] std::vector<double> margins_of(std::span<const double> outputs) const;
    [[nodiscard]] std::vector<Softmax::Case> cases_of(const HeldOut& held_out) const;
    void tune_thresholds(const HeldOut& held_out);

    std::size_t classes_;
    bool allows_none_;
    std::optional<Softmax> softmax_;  ///< For exclusive classes,
    std::optional<Sigmoid> sigmoid_;  ///< and for several labels.
    std::vector<double> thresholds_;
    std::vector<double> offsets_;  ///< Per class, or empty.
};

}  // namespace lexatlas
