#pragma once

#include "lexatlas/evaluation.hpp"
#include "svm/selection/evaluation.hpp"

namespace lexatlas {

struct EvaluationReport::State {
    Evaluation evaluation;
};

}  // namespace lexatlas
