#pragma once

#include "compute/context.hpp"
#include "corpora/options.hpp"
#include "features/copies.hpp"
#include "features/shared_rows.hpp"
#include "pipeline/fitting.hpp"
#include "som/options.hpp"

// That all ranks, and a checkpoint, are at work on the same job.

namespace lexatlas {

/// Refuses a pipe, which several ranks cannot read, and keeps a checkpoint out of the documents.
void prepare_input(Input& input, const Context& context);

/// `fields` are those that may tie the examples together.
void begin_training(const FitRequest& request, const StringList& fields, Context& context);
/// A checkpoint knows a step only by its place in the job. From here on the steps are not those
/// that lexatlas's first release took, so they get places that it never used.
void part_from_first_release(Context& context);

void begin_mapping(const SharedRows& vectors, const Copies& copies, const MapOptions& options,
                   ScaleKind scale, Context& context, std::string_view encoder = {});

}  // namespace lexatlas
