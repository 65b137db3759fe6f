#pragma once

#include "core/output_file.hpp"
#include "svm/selection/evaluation.hpp"

namespace lexatlas {

/// Each class's figures, the commonest confusions, and coverage against precision, for a terminal.
std::string evaluation_text(const Evaluation& evaluation);

/// One HTML file with those, the confusion matrix and the worst mistakes. Not for regression.
void write_evaluation_page(const Evaluation& evaluation, OutputFile& file);

}  // namespace lexatlas
