#pragma once

#include "compute/context.hpp"
#include "core/output_file.hpp"
#include "corpora/options.hpp"
#include "features/options.hpp"

// The first stages on their own, for use with other tools.

namespace lexatlas {

/// Writes `{"id", "tokens"}` for each document: its words as segmented and folded.
void write_tokens(const Input& input, OutputFile& file, Context& context);

/// Writes TF-IDF vectors to `path`: as SciPy's .npz if it ends so, else as LIBSVM data. The terms,
/// ids and class names go beside it, one a line, with .vocab, .ids and .classes added to its name.
/// With a `model`, its vocabulary and weights are used in place of `options`.
void write_vectors(const Input& input, const FeatureOptions& options, const Path& model,
                   const Path& path, Context& context);

}  // namespace lexatlas
