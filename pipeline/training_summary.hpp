#pragma once

#include "features/collection.hpp"
#include "pipeline/fitting.hpp"
#include "pipeline/targets.hpp"

// What training has to tell.

namespace lexatlas {

/// What was chosen and how well it does, in a few lines.
std::string training_summary(const FitRequest& request, const FitOutcome& outcome,
                             const Targets& targets, const Featurizer& featurizer);

/// The same for the model to keep.
Json training_facts(const FitRequest& request, const FitOutcome& outcome);

std::string suspects_csv(std::span<const Suspect> suspects, const Collection& collection,
                         const Targets& targets);

/// One line, where words alone are likely to fall short.
void suggest_meaning(const Examples& examples, double bytes_per_text, Journal& journal);

}  // namespace lexatlas
