#pragma once

#include <map>

#include "pipeline/predictor.hpp"

namespace lexatlas {

struct ClassScores {
    std::string label{};
    double precision = 0;
    double recall = 0;
    double f1 = 0;
    std::size_t support = 0;  ///< The documents that truly have the label.
};

/// A model's results on labelled documents.
struct Evaluation {
    std::size_t documents = 0;
    /// The model's classes, then any others that the documents have. Empty for regression.
    std::vector<std::string> labels{};
    /// (true, predicted) -> documents
    std::map<std::pair<Index, Index>, std::size_t> confusion{};
    double squared_error = 0;
    double absolute_error = 0;

    [[nodiscard]] double accuracy() const;
    /// Of the classes that occur as a label or a prediction.
    [[nodiscard]] std::vector<ClassScores> class_scores() const;

    [[nodiscard]] Json to_json() const;
    [[nodiscard]] std::string to_text() const;
};

Evaluation evaluate(const Predictor& predictor, const Input& input, Context& context);

}  // namespace lexatlas
