#pragma once

#include "pipeline/predictor.hpp"
#include "svm/selection/evaluation.hpp"

namespace lexatlas {

/// Of the options, `meaning` and `reject` count. Rejecting changes only `Evaluation::rejection`.
Evaluation evaluate(const Predictor& predictor, const Input& input, PredictOptions options,
                    Context& context);

}  // namespace lexatlas
