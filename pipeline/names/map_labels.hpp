#pragma once

#include "pipeline/topic_map.hpp"
#include "pipeline/training_options.hpp"

namespace lexatlas {

/// What there is to say of labels that came from a map.
struct MapLabels {
    Json facts{};
    std::string text{};  ///< Whole lines.
};

/// Replaces the documents' labels by their topics' names on `options.labels_from`, and compares
/// the two.
MapLabels label_by_map(const std::shared_ptr<HeldDocuments>& documents, const std::string& source,
                       const TrainOptions& options, Context& context);

}  // namespace lexatlas
