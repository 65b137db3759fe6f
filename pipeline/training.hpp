#pragma once

#include "pipeline/predictor.hpp"
#include "pipeline/suspects.hpp"
#include "pipeline/training_options.hpp"

namespace lexatlas {

struct Training {
    Predictor predictor;
    std::optional<SearchResult> search;
    /// What was chosen and how well it does, in a few lines.
    std::string summary;
    std::vector<DoubtedLabel> suspects;
};

Training train(Input input, TrainOptions options, Context& context);

}  // namespace lexatlas
