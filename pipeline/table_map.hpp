#pragma once

#include "features/collection.hpp"
#include "features/columns/field_fitting.hpp"
#include "features/given_vectors.hpp"
#include "pipeline/clustering.hpp"

namespace lexatlas {

/// What feature fields add to the making of a map, which takes their columns as given vectors.
/// Without such fields it changes nothing.
class TableMap {
public:
    explicit TableMap(Input& input) : plan_(FieldPlan::for_input(input)) {}

    /// Fields alone are compared by Euclidean distance, and they take over the scaling.
    void adapt(const Reader& reader, ClusterOptions& options);
    /// Each document's words, if it has any, and then its fields.
    GivenVectors fit(const Reader& reader, Collection& collection, Journal& journal);
    void complete(const Collection& collection, Featurizer& featurizer) const;

private:
    FieldPlan plan_;
    std::optional<FeatureFields> fields_;
};

/// For a map with no text: labels each topic by the fields that set it apart, unless it has one of
/// the `kept` labels, which are per level.
void label_by_fields(const FeatureFields& fields, std::span<const StringList> kept, Atlas& atlas);

}  // namespace lexatlas
