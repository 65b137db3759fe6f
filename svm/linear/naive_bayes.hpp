#pragma once

#include "svm/examples.hpp"

namespace lexatlas {

/// Terms x classes: the sums of the sparse rows of each class's examples, but for those whose
/// weight is 0.
SparseMatrix class_sums(const Examples& examples, std::span<const float> weights);

/// Multinomial naive Bayes with no prior, as the weights and shifts of a `LinearModel`.
struct NaiveBayes {
    SparseMatrix weights{};
    std::vector<float> shifts{};

    /// From `class_sums`, on vectors whose terms have since been multiplied by `factors`. With
    /// `binary` there is one output: half the second class's less the first's.
    NaiveBayes(SparseMatrix sums, std::span<const float> factors, bool binary);
};

/// left + factor * right, without the terms' weights of no greater magnitude than `negligible`.
/// `right` is naive Bayes's; `left` may have dense features after the terms.
SparseMatrix add_scaled(const SparseMatrix& left, float factor, const SparseMatrix& right,
                        float negligible);

}  // namespace lexatlas
