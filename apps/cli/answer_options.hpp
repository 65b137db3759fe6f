#pragma once

#include "apps/cli/command_line.hpp"
#include "pipeline/predictor.hpp"

namespace lexatlas::cli {

/// `--reject` and `--reject-rate`, which implies it.
void add_reject_options(CommandLine& command_line, std::string help, std::optional<double>& rate);
/// All that shapes a classifier's answers.
void add_answer_options(CommandLine& command_line, PredictOptions& options,
                        std::optional<double>& min_score);

}  // namespace lexatlas::cli
