#pragma once

#include "svm/scorer.hpp"

namespace lexatlas {

struct LinearOptions {
    Loss loss = Loss::squared_hinge;
    double tolerance = 1e-3;
    /// For TF-IDF vectors: weigh each term by how well it tells the classes apart, allow a blend
    /// with naive Bayes, and drop the weights that change nothing.
    bool tuned_for_text = false;
};

/// `examples` and `context` must outlive it.
std::unique_ptr<Trainer> make_linear_trainer(const Examples& examples, const LinearOptions& options,
                                             Context& context);

/// A guess at the work of training, before the classes are known.
Work linear_forecast(double nonzeros);

}  // namespace lexatlas
