#pragma once

#include <optional>

#include "features/featurizer.hpp"
#include "svm/linear/linear_model.hpp"
#include "tokenize/tokenizer.hpp"

namespace lexatlas {

/// A word, a term or a feature's number, and what it adds to a class's margin over the others.
struct Evidence {
    std::string term;
    double weight;
};

/// Says why a linear model decides as it does. One serves one thread.
class Explainer {
public:
    Explainer(const LinearModel& model, const Featurizer& featurizer, std::size_t classes);

    /// The words of a text that speak most for a class, each with its share of the pairs and runs
    /// of characters that it is in. With no text: the features.
    std::vector<Evidence> explain(std::string_view text, const SparseRow& vector,
                                  Index class_number);
    /// Of those words and the feature fields together. `dense` is the document's dense row.
    [[nodiscard]] std::vector<Evidence> with_fields(std::vector<Evidence> words,
                                                    std::span<const float> dense,
                                                    Index class_number) const;
    /// Per class. Runs of characters are left out.
    [[nodiscard]] std::vector<std::vector<Evidence>> strongest_terms(std::size_t count) const;

private:
    [[nodiscard]] std::string name_of(Index column) const;
    /// Of two classes, the first is told by the one output's negative.
    [[nodiscard]] double sign_of(Index class_number) const {
        return model_.outputs() < classes_ && class_number == 0 ? -1 : 1;
    }
    [[nodiscard]] Index output_of(Index class_number) const {
        return model_.outputs() == 1 ? 0 : class_number;
    }

    const LinearModel& model_;
    const std::optional<Vectorizer>& vectorizer_;
    const Scaling& scaling_;
    const std::optional<FeatureFields>& fields_;
    std::size_t first_field_ = 0;  ///< The column that the fields start at.
    std::size_t classes_;
    Tokenizer tokenizer_;
};

}  // namespace lexatlas
