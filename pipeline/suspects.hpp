#pragma once

#include "features/collection.hpp"
#include "pipeline/targets.hpp"
#include "svm/selection/validation.hpp"

namespace lexatlas {

/// A document whose label is probably wrong, for people to read.
struct DoubtedLabel {
    Index document;
    std::string id;
    std::string label;
    double label_score;
    std::string suggested;
    double suggested_score;
    std::string text;
};

std::vector<DoubtedLabel> doubted_labels(std::span<const Suspect> suspects,
                                         const Collection& collection, const Targets& targets);

std::string suspects_csv(std::span<const DoubtedLabel> suspects);

}  // namespace lexatlas
