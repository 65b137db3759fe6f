#pragma once

#include <span>
#include <vector>

#include "svm/selection/softmax.hpp"

namespace lexatlas {

/// What to add to each class's margin, so that the highest is the likeliest class. An SVM's
/// boundaries can stand aside from where the odds are even, and weights hardly move them where few
/// examples are on the wrong side. Empty unless the cases show that by more than chance would.
std::vector<double> fit_offsets(std::span<const Softmax::Case> cases);

}  // namespace lexatlas
