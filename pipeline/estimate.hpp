#pragma once

#include "pipeline/fitting.hpp"

namespace lexatlas {

/// From what `predict` would answer for the examples that were held out.
Estimate estimate_from(const FitRequest& request, const Validation& validation,
                       const Setting& setting, const DecisionRule& rule);

/// For a model that was not tested.
Estimate baseline_alone(const FitRequest& request);

}  // namespace lexatlas
