#pragma once

#include "corpora/reader.hpp"
#include "pipeline/fitting.hpp"

// All that training knows of each solver.

namespace lexatlas {

/// What is done though no option asks for it.
enum class Effort : std::uint8_t { plain_fit, validation, search };

/// A solver, with what to try on it.
struct SolverPlan {
    MakeTrainer make{};
    std::unique_ptr<Trainer> trainer{};  ///< On the request's examples.
    Effort effort = Effort::validation;
    /// The first is used unless validation surely favours another.
    std::vector<Setting> candidates{};
    /// For a search.
    Axis costs{};
    Axis gammas{};
    std::string name{};
    Json::Object facts{};
};

SolverPlan plan_solver(const FitRequest& request, Context& context);

/// A guess at the work of training, while the input is being read.
Work forecast_training(const TrainOptions& options, Solver solver, bool tuned_for_text,
                       const InputSize& size);

}  // namespace lexatlas
