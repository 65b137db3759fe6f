#pragma once

#include "compute/context.hpp"
#include "corpora/options.hpp"
#include "lexatlas/documents.hpp"
#include "lexatlas/settings.hpp"

namespace lexatlas {

/// With no paths yet.
Input input_of(const FileSettings& settings);
/// Throws unless the documents are sound.
Input input_of(const Documents& documents);

/// Runs one call of the library, on its own threads and until it is asked to stop.
void call(const RunSettings& run, const std::function<void(Context&)>& job);
/// The same with documents.
void call(const Documents& documents, const RunSettings& run,
          const std::function<void(const Input&, Context&)>& job);

}  // namespace lexatlas
