#pragma once

#include "pipeline/topic_map.hpp"

// A map of vectors as other programs for self-organizing maps give it, in the data's own units.

namespace lexatlas {

struct UnitVectors {
    Grid grid{};
    /// Units x features. Column j is feature `first_feature` + j.
    SparseMatrix weights{};
    /// Features count from 1, unless the data has a feature 0.
    Index first_feature = 1;

    /// Throws for a map of texts.
    static UnitVectors of(const TopicMap& map);

    /// Whether they are too wide and empty to be written out in full.
    [[nodiscard]] bool stay_sparse() const;
    /// Per unit: the mean Euclidean distance to the units that it touches.
    [[nodiscard]] std::vector<float> umatrix() const;
};

/// None for a map of texts, or of more features than a person would look through.
std::vector<Plane> component_planes(const TopicMap& map);

/// Rows x columns x features as .npy, or units x features as .npz if they stay sparse.
void write_codebook(const UnitVectors& units, OutputFile& file);
/// Rows x columns, as .npy.
void write_umatrix(const UnitVectors& units, OutputFile& file);

}  // namespace lexatlas
