#pragma once

#include "corpora/reader.hpp"
#include "features/columns/feature_fields.hpp"
#include "features/columns/scaling.hpp"

namespace lexatlas {

enum class FieldKind : std::uint8_t { automatic, number, category };

/// How a job's feature fields are to be fitted.
struct FieldPlan {
    /// Per field that was named. Empty where the reader found them by itself.
    std::vector<FieldKind> kinds{};
    /// Numbers go to [-1, 1] for `range`, and else to mean 0 and variance 1.
    ScaleKind scale = ScaleKind::none;
    /// If set, the columns are weighed so that their variances add up to it.
    std::optional<double> variance{};

    /// Lets `input` be a table with no text, and takes any ":number" or ":category" off its names.
    static FieldPlan for_input(Input& input);
};

struct FittedFields {
    FeatureFields fields;
    DenseMatrix rows;  ///< Of the documents that they were fitted to.
};

/// `records` are all that `reader` has read. Nothing unless it has feature fields.
/// The records lose the cells of any field that is left out.
std::optional<FittedFields> fit_fields(const Reader& reader, Records& records,
                                       const FieldPlan& plan, Journal& journal);

}  // namespace lexatlas
