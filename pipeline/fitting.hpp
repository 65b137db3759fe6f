#pragma once

#include "pipeline/training.hpp"
#include "svm/selection/validation.hpp"

// The part of training that differs by solver.

namespace lexatlas {

struct FitRequest {
    const TrainOptions& options;
    Solver solver;
    const Examples& examples;
    std::vector<double> class_weights;
    /// Made only when asked for.
    std::function<Ties()> ties;
    /// The vectors are TF-IDF, and may be treated as suits text best.
    bool tuned_for_text;
    std::string source;
};

struct FitOutcome {
    std::variant<KernelMachine, ScoringMachine> machine{};
    std::vector<float> feature_weights{};
    /// The settings in force, and under "held_out" how they did.
    Json::Object facts{};
    std::string description{};
    std::string estimate{};  ///< Empty where nothing was held out.
    std::optional<SearchResult> search{};
    std::vector<Suspect> suspects{};
};

/// By SMO, one class against one.
FitOutcome fit_kernel_machine(const FitRequest& request, Context& context);

/// By any other solver, each class against the rest.
FitOutcome fit_scoring_machine(const FitRequest& request, Context& context);

}  // namespace lexatlas
