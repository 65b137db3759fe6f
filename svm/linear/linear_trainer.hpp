#pragma once

#include "svm/scorer.hpp"

namespace lexatlas {

struct LinearOptions {
    /// A gap of 3% leaves the objective about 0.03% from its least, and no prediction worse.
    static constexpr double text_tolerance = 0.03;

    Loss loss = Loss::squared_hinge;
    double tolerance = 1e-3;
    /// For TF-IDF vectors: weigh each term by how well it tells the classes apart, allow a blend
    /// with naive Bayes, and drop the weights that change nothing.
    bool tuned_for_text = false;
};

/// `examples` and `context` must outlive it.
std::unique_ptr<Trainer> make_linear_trainer(const Examples& examples, const LinearOptions& options,
                                             Context& context);

/// A guess at the work of training, before the classes are known. Validation is a round of its own.
Work linear_forecast(double nonzeros, double tolerance, std::size_t rounds);

}  // namespace lexatlas
