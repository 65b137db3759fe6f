#pragma once

#include "features/collection.hpp"
#include "pipeline/clustering.hpp"
#include "som/mapping.hpp"

// The last steps of making a map, or of updating one: from its model to its atlas.

namespace lexatlas {

/// The distinct documents as the map sees them, their clusters, and how others are brought there.
struct Points {
    SharedRows vectors{};
    Copies copies{};
    Featurizer featurizer{};
    Geometry geometry{};
    Projection projection{};
    std::optional<Judged> judged{};
    /// The distinct documents' terms, unless the collection still has every document's.
    std::optional<SharedRows> words{};
    bool of_words = false;  ///< Whether the vectors are those.

    /// Per document, on the leader: the hash by which a roll knows it.
    [[nodiscard]] std::vector<std::uint64_t> hashes(Team& team) const;
};

/// What a map takes over from an earlier one. Each list has that map's levels.
struct Lineage {
    std::vector<StringList> labels{};
    std::vector<StringList> colours{};
    std::vector<std::vector<std::size_t>> sizes{};
    /// Of those, how many have left the collection.
    std::vector<std::vector<std::size_t>> departed{};
};

/// What is known of an atlas once its documents are read, so that bad dates are told early.
Atlas begin_atlas(const Records& records, const Input& input, const Presentation& presentation,
                  Journal& journal);

/// Describes the topics and units, and gives the map its memory. In a team, only the leader's
/// result is complete.
MappedCollection finish_map(Atlas atlas, Mapping mapping, Points points, Collection collection,
                            Recipe recipe, const Lineage& lineage, Context& context);

}  // namespace lexatlas
