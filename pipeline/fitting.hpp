#pragma once

#include "pipeline/training_options.hpp"
#include "svm/selection/self_training.hpp"
#include "svm/selection/validation.hpp"

// From examples to a machine, by any solver: choose a setting, calibrate, estimate, and fit.

namespace lexatlas {

struct FitRequest {
    const TrainOptions& options;
    Solver solver;
    const Examples& examples;
    const StringList& classes;
    std::vector<double> class_weights;
    /// Made only when asked for.
    std::function<Ties()> ties;
    bool texts;
    /// The vectors are TF-IDF, and may be treated as suits text best.
    bool tuned_for_text;
    std::string source;
    const Pool* pool = nullptr;  ///< Null unless there is more to learn from than the examples.
};

/// How well a model will do.
struct Estimate {
    Json figures{};      ///< Null where nothing was held out.
    std::string text{};  ///< Whole lines, with the baseline.
};

/// How far an example's best class led, for a machine that never saw it.
struct HeldOutLead {
    Index example;
    double lead;
};

struct FitOutcome {
    /// Its facts are the settings in force, and how the solver ended.
    Trained trained{};
    DecisionRule rule;
    std::string description{};
    Estimate estimate{};
    std::optional<SearchResult> search{};
    std::vector<Suspect> suspects{};
    /// Per fold, for a calibrated classifier. Texts with no feature are left out.
    std::vector<std::vector<HeldOutLead>> leads{};
};

FitOutcome fit_model(const FitRequest& request, Context& context);

}  // namespace lexatlas
