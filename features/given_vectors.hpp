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

/// The encoder that the options ask for, or their vectors, which must be so many.
VectorSource open_vector_source(const MeaningOptions& options, const StringList& texts,
                                std::size_t documents, Context& context);

/// Fitted to all of so many documents, and with their rows. `texts` are those to encode.
std::pair<Meaning, Rows> fit_meaning(const MeaningOptions& options, const StringList& texts,
                                     std::size_t documents, Context& context);

/// If the options ask for meaning: fits it, and makes its rows the documents' dense block.
std::optional<Meaning> add_meaning(const MeaningOptions& options, const StringList& texts,
                                   Features& documents, Context& context);

/// Throws if the options contradict each other or the input.
void check_meaning(const MeaningOptions& options, const Reader& reader);

}  // namespace lexatlas
