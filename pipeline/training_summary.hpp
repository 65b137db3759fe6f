#pragma once

#include "features/collection.hpp"
#include "pipeline/fitting.hpp"
#include "pipeline/names/map_labels.hpp"
#include "pipeline/targets.hpp"

// What training has to tell.

namespace lexatlas {

/// What was chosen and how well it does, in a few lines.
std::string training_summary(const FitRequest& request, const FitOutcome& outcome,
                             const Targets& targets, const Featurizer& featurizer,
                             const MapLabels& map_labels);

/// The same for the model to keep.
Json training_facts(const FitRequest& request, const FitOutcome& outcome,
                    const MapLabels& map_labels);

/// One line, where words alone are likely to fall short.
void suggest_meaning(const Examples& examples, double bytes_per_text, Journal& journal);

}  // namespace lexatlas
