#pragma once

#include "corpora/documents.hpp"
#include "corpora/options.hpp"
#include "pipeline/training_options.hpp"

// How many documents each one stands for in training.

namespace lexatlas {

/// From a file with one a line.
std::vector<double> read_weights(const Path& path);

/// Removes the documents whose kept field `name` is 0, so that not even their terms are counted.
void drop_weightless(DocumentBatch& batch, const Input& input, const std::string& name);

/// Per document, or empty where the options give none. An error names the first that is unfit.
std::vector<float> weights_of(const Records& records, const Input& input,
                              const TrainOptions& options, const std::string& source);

/// Gives the weight 0 to each document whose classes all weigh 0. `weights` may be empty.
void silence_classes(const std::map<std::string, double>& class_weights, const Records& records,
                     std::vector<float>& weights);

}  // namespace lexatlas
