#pragma once

#include "features/collection.hpp"
#include "pipeline/names/map_labels.hpp"

namespace lexatlas {

/// All that `train` reads. The collection's rows are the input's documents, then the unlabelled
/// ones, and last a text for each class that is named.
struct TrainingDocuments {
    Collection collection{};
    std::size_t first_name = 0;
    std::optional<Records> own{};  ///< The input's alone, where there are others.
    MapLabels map_labels{};        ///< Empty unless the labels are a map's.

    /// Only these have their kept fields.
    [[nodiscard]] const Records& own_records() const { return own ? *own : collection.records; }
};

/// `reader` is on `input`. `tuned` says whether the terms are to be the best for a linear SVM.
TrainingDocuments read_for_training(Reader& reader, const Input& input, const TrainOptions& options,
                                    Solver solver, bool tuned, Context& context);

}  // namespace lexatlas
