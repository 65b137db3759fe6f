#pragma once

#include <functional>
#include <optional>

#include "corpora/source.hpp"
#include "features/scaling.hpp"
#include "features/vectorizer.hpp"
#include "svm/kernel_machine.hpp"

namespace lexatlas {

struct ScoredClass {
    Index class_number = 0;
    /// A probability where the model is calibrated, else a margin. For regression, the value.
    double score = 0;
};

struct Prediction {
    ScoredClass best{};
    std::vector<ScoredClass> top{};
};

/// A trained classifier or regressor, with all that turns its input into vectors.
class Predictor {
public:
    static constexpr std::string_view kind = "kernel-svm";
    using Sink = std::function<void(const Records&, std::span<const Prediction>)>;

    struct Parts {
        std::optional<Vectorizer> vectorizer{};  ///< Empty where the input is vectors.
        Scaling scaling{};
        KernelMachine machine{};
        StringList classes{};  ///< Empty for regression.
        std::vector<Index> class_sizes{};
        Json training{};  ///< How it was trained, for people to read.
    };

    explicit Predictor(Parts parts) : parts_(std::move(parts)) {}

    static Predictor load(const ModelReader& file);
    void save(OutputFile& file) const;

    /// Hands the results to `sink` batch by batch, in order, each with its `top` best classes.
    /// A text with no known term gets the commonest class, scored by its share in training.
    void predict(const Input& input, LabelUse labels, std::size_t top, const Sink& sink,
                 Context& context) const;

    [[nodiscard]] const StringList& classes() const { return parts_.classes; }
    [[nodiscard]] Json describe() const;

private:
    [[nodiscard]] std::vector<Prediction> predict_rows(SparseMatrix rows, std::size_t top,
                                                       Context& context) const;
    [[nodiscard]] Prediction prior(std::size_t top) const;

    Parts parts_;
};

}  // namespace lexatlas
