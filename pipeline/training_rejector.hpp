#pragma once

#include "pipeline/fitting.hpp"
#include "pipeline/rejector.hpp"

namespace lexatlas {

/// From the examples that were held out, or else from some of the unlabelled documents; nothing
/// where there are neither. `exemplars` are the rows of `pool.documents` that the model keeps.
std::optional<Rejector> fit_rejector(const FitOutcome& outcome, const Pool& pool,
                                     std::span<const Index> exemplars, Context& context);

}  // namespace lexatlas
