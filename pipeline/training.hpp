#pragma once

#include "pipeline/predictor.hpp"
#include "pipeline/training_options.hpp"

namespace lexatlas {

struct Training {
    Predictor predictor;
    std::optional<SearchResult> search;
    /// What was chosen and how well it does, in a few lines.
    std::string summary;
    /// CSV: the documents whose label is probably wrong.
    std::string suspects;
};

Training train(Input input, TrainOptions options, Context& context);

}  // namespace lexatlas
