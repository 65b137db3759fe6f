#pragma once

#include "pipeline/predictor.hpp"
#include "svm/selection/evaluation.hpp"

namespace lexatlas {

Evaluation evaluate(const Predictor& predictor, const Input& input, const MeaningOptions& meaning,
                    Context& context);

}  // namespace lexatlas
