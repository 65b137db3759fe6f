#pragma once

#include <memory>

#include "lexatlas/documents.hpp"
#include "lexatlas/evaluation.hpp"
#include "lexatlas/settings.hpp"

namespace lexatlas {

struct Answers {
    /// Per document: its class, by its place in `Model::classes`. A model of several labels gives
    /// all that apply, the best first. Empty for regression.
    std::vector<std::vector<std::uint32_t>> classes{};
    /// Documents x classes: probabilities if the model is calibrated, and else margins. For
    /// regression, each document's value.
    std::vector<double> scores{};
};

/// What `predict --reject` answers.
struct CheckedAnswers {
    /// For a rejected document, the model's guess.
    Answers answers{};
    /// Per document: whether it is of none of the classes.
    std::vector<bool> rejected{};
};

/// Why a document got its class: what `predict --explain` lists.
struct Explanation {
    struct Word {
        std::string word{};
        double weight = 0;
    };
    struct Example {
        std::string id{};  ///< For texts from memory: the place among them, from 1.
        std::string label{};
        std::string text{};
        float similarity = 0;
        bool guessed = false;
    };

    std::vector<Word> words{};
    std::vector<Example> examples{};  ///< Only from a model with meaning.
};

/// An example whose label a model that never saw it is sure is wrong.
struct SuspectLabel {
    std::size_t document = 0;  ///< Its place in the input, from 0.
    std::string id{};
    std::string label{};
    double label_score = 0;
    std::string suggested{};
    double suggested_score = 0;
    std::string text{};  ///< Its opening.
};

/// What `lexatlas train` tells besides the model.
struct TrainingReport {
    std::string summary{};
    std::vector<SuspectLabel> suspects{};  ///< With `find_suspects`: the surest first.
    /// After a search: MODEL.search.json and MODEL.search.svg.
    std::string search{};
    std::string search_picture{};
};

/// A classifier or regressor: what `lexatlas train` makes.
class [[gnu::visibility("default")]] Model {
public:
    static Model train(const Documents& documents, const ModelSettings& settings = {},
                       const RunSettings& run = {});
    static Model load(const std::filesystem::path& path);
    void save(const std::filesystem::path& path) const;

    [[nodiscard]] Answers predict(const Documents& documents, const RunSettings& run = {}) const;
    /// `rate` is the share of documents like those that it was trained on that it rejects.
    [[nodiscard]] CheckedAnswers predict_or_reject(const Documents& documents, double rate = 0.05,
                                                   const RunSettings& run = {}) const;
    /// For a linear model.
    [[nodiscard]] std::vector<Explanation> explain(const Documents& documents,
                                                   const RunSettings& run = {}) const;

    /// Compares its answers with the documents' labels.
    [[nodiscard]] EvaluationReport evaluate(const Documents& documents,
                                            const EvaluationSettings& settings = {},
                                            const RunSettings& run = {}) const;

    /// Per class, or once for regression: what speaks most for it. Empty unless it is linear.
    [[nodiscard]] std::vector<std::vector<Explanation::Word>> strongest_terms(
        std::size_t count = 8) const;
    /// Empty for a loaded model.
    [[nodiscard]] TrainingReport report() const;

    /// Empty for regression.
    [[nodiscard]] std::vector<std::string> classes() const;
    /// Those that its documents must have, if any.
    [[nodiscard]] std::vector<std::string> feature_fields() const;
    [[nodiscard]] bool is_calibrated() const;
    [[nodiscard]] bool is_multi_label() const;
    /// As JSON: the settings in force, and under "training" the held-out figures.
    [[nodiscard]] std::string describe() const;

private:
    struct State;
    std::shared_ptr<const State> state_;

    Model() = default;
};

}  // namespace lexatlas
