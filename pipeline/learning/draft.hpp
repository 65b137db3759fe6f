#pragma once

#include "pipeline/learning/pile.hpp"
#include "svm/linear/linear_model.hpp"
#include "svm/selection/validation.hpp"

namespace lexatlas {

/// Some of a pile's documents, with their classes.
struct Labelled {
    std::vector<Index> documents{};
    SparseMatrix classes{};        ///< Documents x classes.
    std::vector<float> weights{};  ///< Per document.

    /// `own` are in any order.
    void add(Index document, std::span<const Index> own, float weight = 1);
    [[nodiscard]] std::size_t size() const { return documents.size(); }
    [[nodiscard]] Labelled select(std::span<const Index> rows) const;
    /// The classes that some document has, ascending.
    [[nodiscard]] std::vector<Index> classes_present() const;
};

/// A linear SVM of the labels so far: one fit, with nothing chosen or calibrated, so that it can be
/// made again after every answer.
class Draft {
public:
    /// Nothing unless there are two classes. The documents must have been encoded.
    static std::optional<Draft> fit(const Pile& pile, const Labelled& labelled, Context& context);

    /// Those that it has examples of.
    [[nodiscard]] const std::vector<Index>& classes() const { return classes_; }
    [[nodiscard]] const LinearModel& model() const { return *model_; }
    /// A pile's features as the model takes them.
    [[nodiscard]] Features weighed(Features features) const;
    /// Documents x `classes`. For any thread.
    [[nodiscard]] Scores margins_of(const Features& features) const;

private:
    std::vector<Index> classes_;
    std::shared_ptr<const LinearModel> model_;
    std::vector<float> term_weights_;
};

/// How a draft that never saw a document is sure that its labels should change.
struct Doubt {
    Index document = 0;
    double score = 0;            ///< Of the first of `added`.
    std::vector<Index> added{};  ///< The likeliest first.
    std::vector<Index> dropped{};
};

/// The surest first.
std::vector<Doubt> doubted_labels(const Pile& pile, const Labelled& labelled, Context& context);

}  // namespace lexatlas
