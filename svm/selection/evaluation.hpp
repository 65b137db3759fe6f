#pragma once

#include <map>

#include "core/json.hpp"
#include "svm/selection/tally.hpp"

namespace lexatlas {

/// A model's results on labelled documents.
struct Evaluation {
    struct Answer {
        double score;  ///< Of the best class.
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
    /// What came of rejecting at some rate.
    struct Rejection {
        double rate = 0;
        std::size_t known = 0;    ///< Documents of the model's classes,
        std::size_t kept = 0;     ///< those of them that were answered,
        std::size_t right = 0;    ///< and rightly.
        std::size_t outside = 0;  ///< Documents of other classes,
        std::size_t caught = 0;   ///< and those of them that were rejected.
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
    std::vector<double> wanted_precisions{};
    std::optional<Rejection> rejection{};

    /// The mean gap between score and accuracy, in 15 bins of equal width.
    [[nodiscard]] double calibration_error() const;
    [[nodiscard]] std::vector<Coverage> coverage() const;
    /// For each set of answers that a least score can leave, the smallest first. Each has the
    /// roundest such score.
    [[nodiscard]] std::vector<Coverage> cuts() const;
    /// Those that answer a twentieth of the documents, two twentieths and so on, or just more.
    [[nodiscard]] std::vector<Coverage> by_share() const;
    /// Per wanted precision: the cut that reaches it with most answers, if any does.
    [[nodiscard]] std::vector<std::optional<Coverage>> thresholds() const;
    /// Off the diagonal, the commonest first.
    [[nodiscard]] std::vector<std::pair<std::pair<Index, Index>, std::size_t>> commonest_confusions(
        std::size_t count) const;

    [[nodiscard]] Json to_json() const;
};

}  // namespace lexatlas
