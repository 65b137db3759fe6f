#pragma once

#include "svm/linear/linear_trainer.hpp"

namespace lexatlas {

/// What there is to learn from besides the examples. All are rows of `documents`.
struct Pool {
    Features documents{};
    std::vector<Index> examples{};  ///< Per example.
    std::vector<Index> unlabelled{};
    /// Texts that name or describe a class, and that class.
    std::vector<Guess> names{};
};

using MakeTrainer = std::function<std::unique_ptr<Trainer>(const Examples&)>;

/// Self-training (Yarowsky 1995): a linear SVM labels the documents that it is surest of, and is
/// fitted again with those, a few times over. The trainer from `make` then learns from them all.
/// Each fold goes the whole way without its held-out examples, so its scores are honest.
/// There may be no example at all. The arguments must outlive the result.
std::unique_ptr<Trainer> make_self_trainer(const Examples& examples, const Pool& pool,
                                           const LinearOptions& options, MakeTrainer make,
                                           Context& context);

}  // namespace lexatlas
