#pragma once

#include <map>

#include "core/json.hpp"
#include "svm/selection/tally.hpp"

namespace lexatlas {

/// A model's results on labelled documents.
struct Evaluation {
    struct Answer {
        float score;  ///< Of the best class.
        bool right;
    };
    struct Mistake {
        std::string id;
        std::string text;
        std::vector<Index> truth;
        Index predicted;
        double score;
    };
    /// What is left if scores below a least one are not trusted.
    struct Coverage {
        double min_score;
        double coverage;
        double precision;
    };

    /// The model's classes, then any others that the documents have. Empty for regression.
    std::vector<std::string> labels{};
    bool multi_label = false;
    bool calibrated = false;
    std::size_t documents = 0;
    Tally tally{};
    /// (true, predicted) -> documents. With several labels: each that was missed, beside each that
    /// was wrongly given.
    std::map<std::pair<Index, Index>, std::size_t> confusion{};
    std::vector<Answer> answers{};
    /// Those with the highest scores, the highest first.
    std::vector<Mistake> mistakes{};
    double squared_error = 0;
    double absolute_error = 0;

    /// The mean gap between score and accuracy, in 15 bins of equal width.
    [[nodiscard]] double calibration_error() const;
    [[nodiscard]] std::vector<Coverage> coverage() const;
    /// Off the diagonal, the commonest first.
    [[nodiscard]] std::vector<std::pair<std::pair<Index, Index>, std::size_t>> commonest_confusions(
        std::size_t count) const;

    [[nodiscard]] Json to_json() const;
};

}  // namespace lexatlas
