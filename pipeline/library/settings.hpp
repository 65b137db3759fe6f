#pragma once

#include "lexatlas/settings.hpp"
#include "pipeline/clustering.hpp"
#include "pipeline/training.hpp"

namespace lexatlas {

// From the library's flat settings to each stage's options. A value that can never be right throws.

FeatureOptions options_of(const TermSettings& settings);
TrainOptions options_of(const ModelSettings& settings);
ClusterOptions options_of(const MapSettings& settings);

}  // namespace lexatlas
