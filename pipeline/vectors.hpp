#pragma once

#include "compute/context.hpp"
#include "core/job_files.hpp"
#include "core/strings.hpp"
#include "corpora/options.hpp"
#include "features/options.hpp"

// The first stages on their own, for use with other tools.

namespace lexatlas {

/// Without their control characters.
void write_lines(const StringList& lines, OutputFile& file);

/// Writes `{"id", "tokens"}` for each document: its words as segmented and folded.
void write_tokens(const Input& input, OutputFile& file, Context& context);

/// The vectors, as SciPy's .npz if their file's name ends so and else as LIBSVM data. The terms,
/// ids and class names go beside it, one a line, with .vocab, .ids and .classes added to its name.
struct VectorFiles {
    VectorFiles(const Path& path, JobFiles& files);

    OutputFile& vectors;
    std::vector<OutputFile*> lists;  ///< None where the vectors are written in place.
};

/// With a `model`, its vocabulary and weights are used in place of `options`.
void write_vectors(const Input& input, const FeatureOptions& options, const Path& model,
                   const VectorFiles& files, Context& context);

}  // namespace lexatlas
