#pragma once

#include <functional>

#include "corpora/source.hpp"
#include "features/featurizer.hpp"
#include "pipeline/exemplars.hpp"
#include "pipeline/explanation.hpp"
#include "pipeline/rejector.hpp"
#include "svm/selection/decision_rule.hpp"
#include "svm/smo/kernel_machine.hpp"

namespace lexatlas {

struct ScoredClass {
    Index class_number = 0;
    /// A probability where the model is calibrated, else a margin. For regression, the value.
    double score = 0;
};

struct Prediction {
    ScoredClass best{};
    /// From a model of several labels: all that apply, the best first.
    std::vector<ScoredClass> labels{};
    std::vector<ScoredClass> top{};
    std::vector<Evidence> words{};
    std::vector<Exemplar> examples{};
    Familiarity familiarity{};
    /// It belongs to none of the classes, and `best` is only a guess.
    bool rejected = false;
};

struct PredictOptions {
    LabelUse labels = LabelUse::ignored;
    std::size_t top = 0;  ///< How many of the best classes to list.
    /// Whether to list the words that decided, and any nearest examples. It needs a linear model.
    bool explain = false;
    /// Where the model's encoder is now, or the vectors that stand in for one.
    MeaningOptions meaning{};
    /// Whether to reject, and if so what share of documents like those trained on.
    std::optional<double> reject{};
};

/// A trained classifier or regressor, with all that turns its input into vectors.
class Predictor {
public:
    /// The batch has the documents' records and texts.
    using Sink = std::function<void(const DocumentBatch&, std::span<const Prediction>)>;

    struct Parts {
        Featurizer featurizer{};
        std::shared_ptr<const Scorer> scorer{};
        DecisionRule rule{0, false};
        StringList classes{};  ///< Empty for regression.
        std::vector<Index> class_sizes{};
        Json training{};  ///< How it was trained, for people to read.
        Exemplars exemplars{};
        std::optional<Rejector> rejector{};
    };

    explicit Predictor(Parts parts) : parts_(std::move(parts)) {}

    static Predictor load(const ModelReader& file);
    void save(OutputFile& file) const;

    /// Throws unless this model can do what the options ask for.
    void check(const PredictOptions& options) const;
    /// Hands the results to `sink` batch by batch, in order. A text with no feature gets the
    /// commonest class, scored by its share in training: as a margin, that share less 1.
    void predict(const Input& input, const PredictOptions& options, const Sink& sink,
                 Context& context) const;

    [[nodiscard]] const Featurizer& featurizer() const { return parts_.featurizer; }
    [[nodiscard]] const StringList& classes() const { return parts_.classes; }
    [[nodiscard]] bool multi_label() const { return parts_.rule.multi_label(); }
    [[nodiscard]] bool allows_none() const { return parts_.rule.allows_none(); }
    [[nodiscard]] bool keeps_examples() const { return parts_.exemplars.size() > 0; }
    /// Whether its scores are probabilities.
    [[nodiscard]] bool calibrated() const;
    [[nodiscard]] Json describe() const;
    /// Per class, or once for regression: the terms or features that speak most for it. Empty
    /// unless the model is linear.
    [[nodiscard]] std::vector<std::vector<Evidence>> strongest_terms(std::size_t count) const;

private:
    /// Null unless it is SMO's and the rule adds nothing to it. It then answers as LIBSVM would.
    [[nodiscard]] const KernelMachine* voting_machine() const;
    [[nodiscard]] const LinearModel* linear_model() const;
    [[nodiscard]] std::vector<Prediction> predict_rows(const Features& features, std::size_t top,
                                                       Context& context) const;
    [[nodiscard]] Prediction prior(std::size_t top) const;
    void explain(const DocumentBatch& batch, const Features& features,
                 std::span<Prediction> predictions) const;
    void find_examples(const Features& features, bool listed, std::span<Prediction> predictions,
                       Context& context) const;
    void reject(const DocumentBatch& batch, const Features& features, double rate,
                std::span<Prediction> predictions) const;

    Parts parts_;
};

}  // namespace lexatlas
