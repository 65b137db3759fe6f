#pragma once

#include "features/featurizer.hpp"

// Vectors that the user gives beside the texts, one for each.

namespace lexatlas {

struct GivenVectors {
    std::string name;  ///< For messages.
    Rows rows;

    /// As they are, or as a featurizer sees them.
    static GivenVectors read(const Input& input, const Featurizer* featurizer, Context& context);

    /// Throws unless there are as many.
    void require_one_each(std::size_t documents) const;
    /// Whether they can stand for the texts' meaning.
    [[nodiscard]] bool are_embeddings() const;
};

/// If the options ask for meaning: fits it to all of the documents, and makes it their dense block.
/// `texts` are those to encode.
std::optional<Meaning> add_meaning(const MeaningOptions& options, const StringList& texts,
                                   Features& documents, Context& context);

/// Throws if the options contradict each other or the input.
void check_meaning(const MeaningOptions& options, const Reader& reader);

}  // namespace lexatlas
