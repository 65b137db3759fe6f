#pragma once

#include "compute/context.hpp"
#include "corpora/options.hpp"
#include "lexatlas/documents.hpp"
#include "lexatlas/settings.hpp"

namespace lexatlas {

/// Throws unless the documents are sound.
Input input_of(const Documents& documents);

/// Runs one call of the library, on its own threads and until it is asked to stop.
void call(const Documents& documents, const RunSettings& run,
          const std::function<void(const Input&, Context&)>& job);

}  // namespace lexatlas
