#pragma once

#include "pipeline/fitting.hpp"

namespace lexatlas {

/// From what `predict` would answer for examples that were held out as `split` describes.
Estimate estimate_from(const FitRequest& request, const HeldOut& held_out, const DecisionRule& rule,
                       const std::string& split);

/// For a model that was not tested.
Estimate baseline_alone(const FitRequest& request);

}  // namespace lexatlas
