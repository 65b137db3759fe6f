#pragma once

#include "features/encoder/meaning.hpp"
#include "features/encoder/projection.hpp"
#include "som/mapping.hpp"

namespace lexatlas {

/// What a map by meaning makes of a document: its rule sees the words and the projection, and its
/// units only the first columns of that.
struct MeaningView {
    static constexpr std::size_t rule_columns = 128;
    static constexpr std::size_t unit_columns = 64;

    Features for_rule;
    DenseMatrix point;

    /// The words may be null.
    static MeaningView of(const Features& features, const Projection& projection);
};

/// A sample of so many rows. The graph's time grows as the square of its documents.
std::vector<Index> rows_to_learn_from(std::size_t rows, std::size_t clusters);

struct MeaningClusters {
    /// Empty where only a sample was encoded, and the map is then one of words.
    std::optional<Meaning> meaning;
    Projection projection;
    Judged judged;
    SharedRows points;  ///< Per distinct document.
};

/// `words` has a row for each distinct document. `sources` says, for each of this rank's, which of
/// `source`'s vectors it has. Only the leader needs `copies`.
MeaningClusters cluster_by_meaning(const SharedRows& words, std::span<const Index> sources,
                                   const Copies& copies, VectorSource& source,
                                   const MapOptions& options, Context& context);

}  // namespace lexatlas
