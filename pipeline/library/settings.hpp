#pragma once

#include "lexatlas/documents.hpp"
#include "lexatlas/settings.hpp"
#include "pipeline/clustering.hpp"
#include "pipeline/training.hpp"

namespace lexatlas {

// From the library's flat settings to each stage's options. A value that can never be right throws.

FeatureOptions options_of(const TermSettings& settings);
MeaningOptions options_of(const MeaningSettings& settings, const Documents& documents);
/// For a stored model.
MeaningOptions options_of(const RunSettings& run, const Documents& documents);
FeatureOptions options_of(const TermSettings& terms, const MeaningSettings& meaning,
                          const Documents& documents);
TrainOptions options_of(const ModelSettings& settings, const Documents& documents);
Presentation presentation_of(const UpdateSettings& settings, const Documents& documents);
ClusterOptions options_of(const MapSettings& settings, const Documents& documents);

}  // namespace lexatlas
